// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>

#include "cmd/jobs.h"
#include "cmd/output.h"
#include "cmd/run.h"
#include "config/jobs.h"
#include "net/runner.h"

/* Replaces a single job that names no algorithm with the protocol's default suites. */
static void add_default_suites(struct job_list *jobs, const struct protocol_ops *protocol)
{
	auto_string_map given = {};

	if (jobs->count != 1 || string_map_get(&jobs->items[0], "algorithm"))
		return;
	given = jobs->items[0];
	jobs->count = 0;
	for (auto suite = protocol->default_suites; suite->algorithms; suite++) {
		struct string_map *job = array_add(jobs);

		string_map_set(job, "algorithm", suite->algorithms);
		string_map_set(job, "key-size", suite->key_size);
		string_map_update(job, &given);
		string_map_set(job, "optional", "yes");
	}
}

static const struct protocol_ops *parse_protocol(const struct arguments *arguments)
{
	if (arguments_get(arguments, "protocol"))
		return error_set(nullptr,
				 "the protocol is an operand here; 'macctl run --protocol' "
				 "can sweep it");
	return net_find_protocol(arguments->positional.count ? arguments->positional.items[0] : "");
}

static int execute_net(const struct arguments *arguments)
{
	const struct protocol_ops *protocol = parse_protocol(arguments);
	struct arguments remaining = *arguments;
	auto_job_list jobs = {};

	if (!protocol) {
		error_prefix("protocol");
		return error_report(EXIT_USAGE);
	}
	remaining.positional.items++;
	remaining.positional.count--;
	if (job_list_from_arguments(&jobs, &remaining))
		return error_report(EXIT_USAGE);
	add_default_suites(&jobs, protocol);
	array_for_each(job, &jobs) {
		string_map_set(job, "protocol", protocol->name);
		if (protocol->default_option && !string_map_get(job, protocol->default_option))
			string_map_set(job, protocol->default_option,
				       protocol->default_option_value);
	}
	return run_jobs(arguments, &jobs);
}

const struct command net_command = {
	.name = "net",
	.operands = "udp|ah|esp|ktls [ALG]...",
	.summary = "Measure what protection adds to a packet or record",
	.examples = "macctl net esp aes128gcm16-esn aes256-sha256 --size imix --line-rate 10Gbit\n"
		    "macctl net ah 'hmac(sha256)' --size 64,1400\n"
		    "macctl net esp\n"
		    "macctl net ktls 'gcm(aes)' --key-size 16,32 --size 16K\n"
		    "macctl net udp 'hmac(sha1)' --tag-size 64 --widen packetization,salting\n"
		    "macctl net esp 'gcm(aes)' --rate 1000 --arrivals poisson --p99-budget 1ms",
	.groups = (const struct option_group *[]){ &source_options, &net_options, &workload_options,
						   &placement_options, &resource_options,
						   &timing_options, &output_options, &run_options,
						   nullptr },
	.hidden_options = "protocol " NET_REJECTED_OPTIONS,
	.help_overrides =
		(const struct option_def[]){
			{ "size",
			  .help = "payload bytes, a range, a mix or imix; default " NET_DEFAULT_SIZE },
			{ "tag-size",
			  .help = "udp, ah, esp: bytes in a packet; default the protocol's" },
			{ "depth",
			  .help = "ah, esp: packets in flight per session; default 1, or as --rate needs" },
			{ "precision",
			  .help = "the target half-width of the interval; default 1, with --line-rate " LINE_RATE_PRECISION },
			{ "budget",
			  .help = "the time limit for a cell to reach it; default 2s, with --line-rate " LINE_RATE_BUDGET },
			{ "tls-version",
			  .help = "ktls: 1.2, 1.3 or the cipher's newest; default 1.2,newest" },
			{},
		},
	.run = execute_net,
};
