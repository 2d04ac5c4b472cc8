// SPDX-License-Identifier: GPL-2.0-or-later
#include "net/runner.h"

#include <errno.h>

#include "net/directions.h"
#include "net/names.h"
#include "net/traffic.h"
#include "util/parse.h"
#include "util/text.h"

/* A cell without a protocol accepts these too. A protocol accepts them only if it lists them. */
#define SHARED_OPTIONS "tag-size depth"
/* Every protocol accepts this, and no other cell does. */
#define COMMON_OPTION "ip-version"

constexpr uint32_t MIN_PACED_DEPTH = 8;

#define PROTOCOL_ADDRESS(name) &name##_protocol,
#define PROTOCOL_NAME(name) #name,
static const struct protocol_ops *const protocols[] = { FOR_EACH_PROTOCOL(PROTOCOL_ADDRESS) };
static const char *const protocol_names[] = { FOR_EACH_PROTOCOL(PROTOCOL_NAME) nullptr };

const struct protocol_ops *net_find_protocol(const char *name)
{
	int index = parse_choice(name, protocol_names);

	return index < 0 ? nullptr : protocols[index];
}

static const struct protocol_ops *get_protocol(const struct cell *cell)
{
	return net_find_protocol(cell->net.protocol_name);
}

static bool is_listed_by_any_protocol(const char *option)
{
	for (size_t i = 0; i < ARRAY_SIZE(protocols); i++) {
		if (text_has_item(protocols[i]->options, option))
			return true;
	}
	return false;
}

/* @protocol is nullptr for a cell that has none. */
static int check_options(const struct cell *cell, const struct protocol_ops *protocol)
{
	string_list_for_each(name, &cell->changed) {
		bool is_specific = is_listed_by_any_protocol(name);

		if (!protocol && (is_specific || streq(name, COMMON_OPTION)) &&
		    !text_has_item(SHARED_OPTIONS, name))
			return error_set(-EINVAL, "%s needs a protocol; see 'macctl net'", name);
		if (protocol && (is_specific ? !text_has_item(protocol->options, name) :
					       text_has_item(NET_REJECTED_OPTIONS, name)))
			return error_set(-EINVAL, "%s does not apply to %s", name, protocol->name);
	}
	return 0;
}

static int check_sizes(const struct cell *cell, const struct protocol_ops *protocol)
{
	for (size_t i = 0; i < cell->sizes.count; i++) {
		uint32_t bytes = cell->sizes.bytes[i];

		if (bytes < MACBENCH_MIN_PACKET_SIZE || bytes > protocol->max_size_bytes)
			return error_set(-ERANGE, "size %u: %s accepts from %d to %u bytes", bytes,
					 protocol->name, MACBENCH_MIN_PACKET_SIZE,
					 protocol->max_size_bytes);
	}
	return 0;
}

/* Deep enough that a paced datagram never waits for an earlier one to arrive or time out. */
static uint32_t get_paced_depth(double rate_hz)
{
	double in_flight = 1.5 * rate_hz * MACBENCH_PACKET_TIMEOUT_MS / 1000;

	return (uint32_t)fmin(MIN_PACED_DEPTH + in_flight, MACBENCH_MAX_DEPTH);
}

static void set_may_backlog(struct cell *cell, bool may_backlog)
{
	for (size_t i = cell->attributes.count; i--;) {
		if (cell->attributes.items[i].type == MACBENCH_A_JOB_MAY_BACKLOG)
			array_remove(&cell->attributes, i);
	}
	if (may_backlog)
		array_append(&cell->attributes, (struct attribute){ MACBENCH_A_JOB_MAY_BACKLOG });
	cell->may_backlog = may_backlog;
}

static void set_default(struct cell *cell, const char *option, const char *value)
{
	if (!string_map_get(&cell->values, option))
		cell_set_option(cell, option, value);
}

static bool accepts_cell(const struct cell *cell)
{
	return *cell->net.protocol_name;
}

static int validate_cell(struct cell *cell)
{
	const struct protocol_ops *protocol;
	int err;

	if (!accepts_cell(cell))
		return check_options(cell, nullptr);
	protocol = get_protocol(cell);
	if (!protocol)
		return error_context(-EINVAL, "protocol");
	set_default(cell, "size", NET_DEFAULT_SIZE);
	if (cell->net.line_bits_per_s) {
		set_default(cell, "precision", LINE_RATE_PRECISION);
		set_default(cell, "budget", LINE_RATE_BUDGET);
	}
	err = check_options(cell, protocol) ?: check_sizes(cell, protocol);
	if (err)
		return err;
	set_may_backlog(cell, protocol->may_backlog);
	if (protocol->resizes_tag && cell->tag_bytes > 0) {
		cell->net.tag_bytes = cell->tag_bytes;
		cell->tag_bytes = -1;
	}
	if (protocol->socket_type == SOCK_DGRAM && cell->rate_hz &&
	    !string_map_get(&cell->values, "depth")) {
		cell->depth = get_paced_depth(cell->rate_hz);
		string_map_set(&cell->row_conditions, "depth", "auto");
	}
	return protocol->validate_cell ? protocol->validate_cell(cell) : 0;
}

static void resolve_algorithm(struct cell *cell)
{
	get_protocol(cell)->resolve_algorithm(cell);
}

static int prepare_cell(struct cell *cell, const struct target *target,
			const struct run_request *request)
{
	const struct protocol_ops *protocol = get_protocol(cell);
	int err = topology_open(traffic_get_family(cell)) ?: protocol->prepare_cell(cell, target);

	if (!err && traffic_needs_priority(protocol, target) && !cell->net.may_raise_priority)
		return error_set(
			MACBENCH_STATUS_BAD_PARAMETER,
			"the kernel would select driver %s; --raise-priority overrides that "
			"for the whole machine while the keys are set",
			target->driver.default_driver);
	return err;
}

/* The driver that processed the traffic must be the requested one, and the same each time. */
static int check_driver(const struct measurement *m, const char *transform)
{
	autofree char *actual = strip_iv_generator(transform);
	const struct driver *driver = &m->target->driver;
	const char *previous = m->row->net ? m->row->net->transform : nullptr;
	bool is_generic = streq(m->row->requested, driver->algorithm);

	if (!*transform)
		return error_set(MACBENCH_STATUS_ERROR,
				 "the sending socket has no crypto transform");
	if (previous ? !streq(transform, previous) : !is_generic && !streq(actual, driver->name))
		return error_set(MACBENCH_STATUS_ERROR, "the kernel selected %s instead of %s",
				 transform, previous ?: driver->name);
	return 0;
}

/* A proposal such as aes256gcm16-esn needs nothing more to tell it from the other rows. */
static char *format_suite(const struct cell *cell, const char *driver)
{
	static const char *const options[] = { "key-size", "tag-size", "esn" };
	auto_string_list parts = {};

	if (cell->proposal || !cell->all_drivers)
		string_list_add(&parts, string_map_get(&cell->values, "algorithm"));
	if (cell->all_drivers)
		string_list_add(&parts, driver);
	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		const char *value = string_map_get(&cell->values, options[i]);

		if (value)
			string_list_addf(&parts, "%s=%s", options[i], value);
	}
	return string_list_join(&parts, " ");
}

static void record_driver(struct result_row *row, const struct traffic *traffic)
{
	autofree char *driver = strip_iv_generator(traffic->result.driver);

	string_assign(&row->driver, driver);
	string_assign(&row->api, api_names[traffic->request.crypto_params.api]);
	string_assign(&row->net->transform, traffic->result.driver);
	row->net->suite = row->net->suite ?: format_suite(traffic->cell, driver);
	row->net->sa = traffic->sa;
}

/* The runs that are subtracted from each other are consecutive, so that drift cancels. */
static int run_iteration(struct measurement *m, const struct run_request *request,
			 struct run_result *result)
{
	const struct protocol_ops *protocol = get_protocol(&m->cell);
	struct traffic unprotected =
		traffic_create(&m->cell, m->target, request, protocol->socket_type);
	struct net_iteration iteration = { unprotected,
					   unprotected,
					   { .encrypt_ns = NAN, .decrypt_ns = NAN } };
	int err = traffic_run(&iteration.protected, protocol, &m->hook_states);

	err = err ?: check_driver(m, iteration.protected.result.driver);
	/* A capacity search needs only the protected traffic. */
	if (!err && !measurement_is_searching(m)) {
		if (protocol->run_baseline)
			err = protocol->run_baseline(&iteration.protected, &iteration.baseline);
		err = err ?: traffic_run(&iteration.plain, nullptr, nullptr);
	}
	if (!err) {
		net_metrics_add_iteration(m, &iteration);
		if (protocol->run_baseline)
			directions_add_iteration(m, &iteration);
		record_driver(m->row, &iteration.protected);
	}
	*result = traffic_take_result(&iteration.protected);
	traffic_free(&iteration.protected);
	traffic_free(&iteration.plain);
	run_result_free(&iteration.baseline.null_result);
	return err;
}

static int run_probed(struct measurement *m, const struct run_request *request,
		      struct run_result *result)
{
	const struct protocol_ops *protocol = get_protocol(&m->cell);
	struct traffic traffic =
		traffic_create(&m->cell, m->target, request, protocol->socket_type);
	int err =
		traffic_run(&traffic, protocol, nullptr) ?: check_driver(m, traffic.result.driver);

	if (traffic.rejected_count)
		diagnostic_set(&m->row->workflow.problems, "rejected",
			       "the receiver rejected packets while core_cycles was measured");
	*result = traffic_take_result(&traffic);
	traffic_free(&traffic);
	return err;
}

const struct runner_ops net_runner = {
	.validate_cell = validate_cell,
	.accepts_cell = accepts_cell,
	.resolve_algorithm = resolve_algorithm,
	.prepare_cell = prepare_cell,
	.run_iteration = run_iteration,
	.run_probed = run_probed,
	.finish_sweep = topology_close,
};
