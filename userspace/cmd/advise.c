// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>

#include "cmd/advise_print.h"
#include "cmd/jobs.h"
#include "cmd/output.h"
#include "config/alias.h"
#include "config/cell.h"
#include "kernel/link.h"
#include "measure/sweep.h"
#include "util/interrupt.h"

/* clang-format off */
static const struct option_group requirement_options = {
	"Requirements (together with --size, --sessions and --depth below)",
	(const struct option_def[]){
		{ "by", "GOAL", "throughput (default), latency (p99) or cpu (system-wide)" },
		{ "protocol", "NAME", "only algorithms that ah, esp, ktls or macsec supports" },
		{ "tag-bits", "N", "the minimum tag length" },
		{ "security-bits", "N", "the minimum key strength" },
		{ "rekey-every", "N", "set a new key after N messages" },
		{ "latency-budget", "T", "the maximum p99 latency, such as 50us" },
		{ "allow-weak", nullptr, "allow a weak algorithm to be recommended" },
		{},
	},
};

static const struct option_group input_options = {
	"Input",
	(const struct option_def[]){
		{ "from", "FILE", "use a result file instead of measuring", .file_role = FILE_INPUT },
		{},
	},
};
/* clang-format on */

static int read_requirements(struct requirements *requirements, const struct arguments *arguments)
{
	auto_job_list jobs = {};

	if (job_list_from_arguments(&jobs, arguments))
		return -EINVAL;
	string_map_update(&requirements->job, &jobs.items[0]);
	for (const struct option_def *option = requirement_options.options; option->name;
	     option++) {
		string_map_set(&requirements->options, option->name,
			       arguments_get(arguments, option->name));
		/* As a job option, "protocol" would select a net workload. */
		string_map_set(&requirements->job, option->name, nullptr);
	}
	return requirements_parse(requirements);
}

static int measure_candidates(struct result *result, const struct requirements *requirements)
{
	auto_job_list jobs = requirements_get_jobs(requirements);
	int status = sweep_run(&jobs, result, nullptr), queued_status = EXIT_DONE;
	auto_job_list queued_jobs = requirements_get_queued_jobs(requirements, &result->rows);

	if (queued_jobs.count && !is_interrupted())
		queued_status = sweep_run(&queued_jobs, result, nullptr);
	link_close();
	return status ?: queued_status;
}

static bool row_matches_name(const struct result_row *row, const char *name)
{
	struct resolved_alias alias = alias_resolve(name);

	return streq(row->proposal, name) ||
	       (streq(row->algorithm, alias.name) &&
		(!alias.key_bytes || (int)row->key_bytes == alias.key_bytes) &&
		(!alias.tag_bytes || (int)row->tag_bytes == alias.tag_bytes) &&
		(!alias.proposal.has_esn || row_get_condition(row, "esn")));
}

/* Keeps the rows of the algorithms in @names. A driver's name selects its whole algorithm. */
static int select_rows(struct row_list *rows, const struct string_list *names)
{
	auto_string_list selected_names = {};
	size_t count = 0;

	string_list_for_each(name, names) {
		const char *selected = nullptr;

		row_list_for_each(row, rows) {
			if (row_matches_name(row, name))
				selected = name;
			else if (streq(row->driver, name))
				selected = row->algorithm;
		}
		if (!selected)
			return error_set(-EINVAL, "the result has no row for %s", name);
		string_list_add(&selected_names, selected);
	}
	row_list_for_each(row, rows) {
		bool is_selected = !names->count;

		string_list_for_each(name, &selected_names)
			is_selected |= row_matches_name(row, name);
		if (is_selected)
			rows->items[count++] = row;
		else
			value_delete(&result_row_type, row);
	}
	rows->count = count;
	return 0;
}

static int load_candidates(struct result *result, const char *path,
			   const struct requirements *requirements)
{
	array_for_each(option, &requirements->job) {
		if (!streq(option->key, "algorithm") && !streq(option->key, "size"))
			return error_set(-EINVAL,
					 "--%s is a job option, but --from measures nothing",
					 option->key);
	}
	return result_load(result, path) ?: select_rows(&result->rows, &requirements->algorithms);
}

static int run_advise(const struct arguments *arguments)
{
	[[gnu::cleanup(advice_result_free)]] struct advice_result output = {};
	const char *path = arguments_get(arguments, "from");
	auto_requirements requirements = {};
	int status = EXIT_DONE;

	if (read_requirements(&requirements, arguments) ||
	    (path && load_candidates(&output.result, path, &requirements)))
		return error_report(EXIT_USAGE);
	if (!path) {
		result_init(&output.result, arguments->command_line);
		status = measure_candidates(&output.result, &requirements);
	}
	if (status && !output.result.rows.count)
		return status;
	if (advice_create(&output, &requirements))
		return error_report(status ?: EXIT_USAGE);
	return output_write(arguments, &advice_result_type, &output, print_advice) ? EXIT_FAILED :
										     status;
}

const struct command advise_command = {
	.name = "advise",
	.operands = "[ALG]...",
	.summary = "Rank the drivers of algorithms, or the algorithms that meet requirements",
	.examples = "macctl advise 'hmac(sha256)'\n"
		    "macctl advise --protocol esp --size imix --security-bits 256 --by cpu\n"
		    "macctl advise 'cmac(aes)' 'hmac(sha256)' --size 64 --rekey-every 10\n"
		    "macctl advise --from result.json --latency-budget 50us",
	.groups = (const struct option_group *[]){ &requirement_options, &input_options,
						   &output_options, &workload_options,
						   &placement_options, &resource_options,
						   &timing_options, nullptr },
	.run = run_advise,
};
