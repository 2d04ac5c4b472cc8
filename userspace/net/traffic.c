// SPDX-License-Identifier: GPL-2.0-or-later
#include "net/traffic.h"

#include <sys/param.h>

/* An upper bound on what a socket is charged for a packet, beyond twice its size. */
constexpr int SKB_OVERHEAD_BYTES = 2048;

constexpr uint64_t MAX_DRIVER_RUN_NS = 20 * NS_PER_MS;

struct traffic traffic_create(const struct cell *cell, const struct target *target,
			      const struct run_request *request, int socket_type)
{
	struct traffic traffic = {
		cell,
		target,
		*request,
		.sockets = { .family = traffic_get_family(cell),
			     .type = socket_type,
			     .count = request->sessions,
			     .has_distinct_addresses = streq(
				     string_map_get(&cell->row_conditions, "sa"), "per-session") },
	};
	uint32_t max_bytes = 0;

	traffic.request.workload_name = socket_type == SOCK_STREAM ? "stream" : "datagram";
	for (size_t i = 0; i < cell->sizes.count; i++)
		max_bytes = MAX(max_bytes, cell->sizes.bytes[i]);
	traffic.sockets.buffer_bytes = (int)(request->depth * (2 * max_bytes + SKB_OVERHEAD_BYTES));
	return traffic;
}

bool traffic_needs_priority(const struct protocol_ops *protocol, const struct target *target)
{
	return protocol->get_transform_name &&
	       !streq(target->driver.name, target->driver.default_driver);
}

/* The priority stays raised only while setup() allocates the transforms. */
static int set_up_protocol(struct traffic *traffic, const struct protocol_ops *protocol)
{
	autofree char *transform = nullptr;
	int err;

	if (!traffic_needs_priority(protocol, traffic->target))
		return protocol->setup(traffic);
	transform = protocol->get_transform_name(traffic->target);
	err = query_raise_priority(transform) ?: protocol->setup(traffic);
	return query_restore_priority(transform) ?: err;
}

static int run_on_sockets(struct traffic *traffic, struct hook_states *states)
{
	struct run_request request = traffic->request;
	double initial_wire_bytes = topology_read_wire_bytes();
	int err;

	request.sockets = traffic->sockets.fds[0];
	request.socket_count = (size_t)traffic->sockets.count * ENDPOINT_COUNT;
	err = run_with_hooks(traffic->cell, states, &request, &traffic->result);
	traffic->wire_bytes = topology_read_wire_bytes() - initial_wire_bytes;
	return err;
}

static void read_statistics(const struct protocol_ops *protocol, char *texts[ENDPOINT_COUNT])
{
	for_each_endpoint(endpoint) {
		if (protocol->statistics_file)
			texts[endpoint] =
				topology_read_proc_file(endpoint, protocol->statistics_file);
	}
}

static int run_protected(struct traffic *traffic, const struct protocol_ops *protocol,
			 struct hook_states *states)
{
	int err;

	read_statistics(protocol, traffic->initial_statistics);
	err = set_up_protocol(traffic, protocol);
	if (!err) {
		err = run_on_sockets(traffic, states);
		read_statistics(protocol, traffic->final_statistics);
		err = protocol->read_counters(traffic, err);
	}
	return (protocol->teardown ? protocol->teardown(traffic) : 0) ?: err;
}

int traffic_run(struct traffic *traffic, const struct protocol_ops *protocol,
		struct hook_states *states)
{
	/* The module's memory limit includes the sockets, so check it before opening them. */
	int err = run_check(&traffic->request);

	err = err ?: topology_open(traffic->sockets.family);
	err = err ?: socket_pairs_open(&traffic->sockets);
	if (!err)
		err = protocol ? run_protected(traffic, protocol, states) :
				 run_on_sockets(traffic, states);
	socket_pairs_close(&traffic->sockets);
	return err;
}

void traffic_free(struct traffic *traffic)
{
	for_each_endpoint(endpoint) {
		free(traffic->initial_statistics[endpoint]);
		free(traffic->final_statistics[endpoint]);
	}
	run_result_free(&traffic->result);
	value_free(&named_number_list_type, &traffic->proof);
}

struct run_result traffic_take_result(struct traffic *traffic)
{
	struct run_result result = traffic->result;

	traffic->result = (struct run_result){};
	return result;
}

static uint64_t parse_statistic(const char *text, const char *name)
{
	const char *line = text ? strstr(text, name) : nullptr;

	return line ? strtoull(line + strlen(name), nullptr, 10) : 0;
}

uint64_t traffic_get_increase(const struct traffic *traffic, enum endpoint endpoint,
			      const char *name)
{
	return parse_statistic(traffic->final_statistics[endpoint], name) -
	       parse_statistic(traffic->initial_statistics[endpoint], name);
}

int traffic_run_driver(const struct traffic *traffic, struct run_request request,
		       uint32_t trailer_bytes, struct run_result *result)
{
	autofree uint32_t *sizes = xcalloc(request.size_count, sizeof(*sizes));
	uint64_t duration_ns = MIN(request.timing.duration_ns, MAX_DRIVER_RUN_NS);

	for (size_t i = 0; i < request.size_count; i++)
		sizes[i] = driver_pad_payload(&traffic->target->driver,
					      request.sizes[i] + trailer_bytes);
	request.workload_name = "crypto";
	request.sizes = sizes;
	request.timing = (struct timing){ duration_ns, duration_ns / 10, duration_ns };
	request.op_limit = 0;
	request.probe_ns = 0;
	request.interval_ns = 0;
	*result = (struct run_result){};
	return run_with_hooks(traffic->cell, nullptr, &request, result);
}
