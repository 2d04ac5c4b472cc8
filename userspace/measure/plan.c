// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/plan.h"

#include <errno.h>
#include <sys/param.h>

#include "kernel/catalog.h"
#include "measure/iteration.h"
#include "measure/runner.h"
#include "util/file.h"
#include "util/parse.h"

/* The drivers of the algorithm that was looked up last. Its cells are usually adjacent. */
struct driver_cache {
	char *algorithm;
	enum macbench_api api;
	struct string_list names;
};

static int check_cpus_online(const struct cell *cell)
{
	cpu_set_t online;

	if (!CPU_COUNT(&cell->cpus) || file_read_cpus("/sys/devices/system/cpu/online", &online))
		return 0;
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (CPU_ISSET(cpu, &cell->cpus) && !CPU_ISSET(cpu, &online)) {
			autofree char *list = format_cpus(&online);

			return error_set(-EINVAL,
					 "CPU %d is offline or absent; the online CPUs are %s", cpu,
					 list);
		}
	}
	return 0;
}

static int parse_cell(struct cell *cell, const struct string_map *values)
{
	return cell_init(cell, values) ?: runners_validate_cell(cell);
}

static int validate_combination(const struct string_map *values)
{
	auto_cell cell = {};
	int err = parse_cell(&cell, values) ?: check_cpus_online(&cell);

	return err && cell.label ? error_context(err, "[%s]", cell.label) : err;
}

static int prepare_cell(struct cell *cell, struct target *target)
{
	const struct timing max_timing = { MACBENCH_MAX_DURATION_S * NS_PER_S };
	struct run_request request;

	if (cell->operation < 0)
		cell->operation =
			api_is_hash(target->driver.api) ? MACBENCH_OP_TAG : MACBENCH_OP_ENCRYPT;
	if (cell->operation == MACBENCH_OP_KEY)
		string_map_set(&cell->row_conditions, "size", nullptr);
	if (target->status)
		return 0;
	request = iteration_make_request(cell, target, cell->sessions, max_timing);
	return runner_find(cell)->prepare_cell(cell, target, &request);
}

/* Adds the cell of @values for the algorithm or driver @name, unless the plan already has it. */
static int add_cell(struct plan *plan, const struct string_map *values, const char *name)
{
	struct measurement m;
	struct target *target;
	struct cell cell;
	int err = parse_cell(&cell, values);

	err = err ?: target_get(&plan->targets, &cell, name, &target);
	err = err ?: prepare_cell(&cell, target);
	if (!err && plan->cells.count == MAX_CELLS)
		err = error_set(MACBENCH_STATUS_ERROR, "the sweep exceeds the limit of %d cells",
				MAX_CELLS);
	if (err) {
		cell_free(&cell);
		return err;
	}
	measurement_init(&m, &cell, target, name);
	if (string_index_add(&plan->cell_keys, m.row->workflow.cell) == plan->cells.count)
		array_append(&plan->cells, m);
	else
		measurement_free(&m);
	return 0;
}

static int find_drivers(struct driver_cache *cache, const struct cell *cell)
{
	enum macbench_api api = api_is_lib(cell->api) ? cell->api : MACBENCH_API_ANY;
	const char *algorithm = cell->algorithm;
	autofree struct driver *drivers = nullptr;
	struct driver default_driver;
	int status, count;

	if (streq(cache->algorithm, algorithm) && cache->api == api)
		return 0;
	cache->api = api;
	string_assign(&cache->algorithm, algorithm);
	string_list_free(&cache->names);
	status = query_driver(algorithm, api, &default_driver);
	/* add_cell() will report what is wrong with the name. */
	if (status > 0)
		string_list_add(&cache->names, algorithm);
	count = status ? MIN(status, 0) : catalog_find_drivers(&default_driver, &drivers);
	for (int i = 0; i < count; i++)
		string_list_add_unique(&cache->names, drivers[i].name);
	return MIN(count, 0);
}

/* A driver that cannot run the cell is skipped, unless no driver can. */
static int add_all_drivers(struct plan *plan, const struct cell *cell, struct driver_cache *cache)
{
	int err = find_drivers(cache, cell);
	bool any_added = false;

	for (size_t i = 0; i < cache->names.count && err >= 0; i++) {
		err = add_cell(plan, &cell->values, cache->names.items[i]);
		if (err > 0)
			string_map_set(&plan->left_out, cache->names.items[i], error_get_message());
		any_added |= !err;
	}
	return any_added && err > 0 ? 0 : err;
}

/* Why an optional cell that failed with @err is skipped, or nullptr if the failure is an error. */
static const char *get_skip_reason(const struct cell *cell, int err)
{
	if (cell->optional && err == MACBENCH_STATUS_NOT_FOUND)
		return strstr(error_get_message(), "modprobe") ? error_get_message() :
		       cell->api == MACBENCH_API_LIB ? "this kernel's library does not have it" :
						       "this kernel does not have it";
	if (cell->optional && *cell->net.protocol_name &&
	    err == MACBENCH_STATUS_WRONG_ALGORITHM_TYPE)
		return error_get_message();
	return nullptr;
}

static enum exit_status add_combination(struct plan *plan, const struct string_map *values,
					struct driver_cache *cache)
{
	auto_cell cell = {};
	int err = parse_cell(&cell, values);

	if (!err && runner_find(&cell)->resolve_algorithm)
		runner_find(&cell)->resolve_algorithm(&cell);
	if (!err)
		err = cell.all_drivers ? add_all_drivers(plan, &cell, cache) :
					 add_cell(plan, &cell.values, cell.algorithm);
	if (cell.optional && cell.no_simd && err == STATUS_UNSUPPORTED_HERE) {
		string_map_set(&plan->left_out, cell.algorithm, error_get_message());
		return EXIT_DONE;
	}
	if (get_skip_reason(&cell, err)) {
		string_map_set(&plan->left_out, cell.algorithm, get_skip_reason(&cell, err));
		return EXIT_DONE;
	}
	if (err <= 0)
		return err ? EXIT_CANNOT_RUN : EXIT_DONE;
	error_prefix("%s", cell.algorithm);
	return err == STATUS_UNSUPPORTED_HERE ? EXIT_CANNOT_RUN : EXIT_USAGE;
}

enum exit_status plan_init(struct plan *plan, const struct job_list *jobs)
{
	auto_job_list combinations = {};
	enum exit_status status = EXIT_DONE;
	struct driver_cache cache = {};

	if (job_list_expand(jobs, &combinations))
		return EXIT_USAGE;
	for (size_t i = 0; i < combinations.count; i++) {
		if (validate_combination(&combinations.items[i]))
			return EXIT_USAGE;
	}
	if (link_open())
		return EXIT_CANNOT_RUN;
	for (size_t i = 0; i < combinations.count && !status; i++)
		status = add_combination(plan, &combinations.items[i], &cache);
	free(cache.algorithm);
	string_list_free(&cache.names);
	if (status || plan->cells.count)
		return status;
	array_for_each(reason, &plan->left_out) {
		if (strstr(reason->value, "modprobe"))
			return error_set(EXIT_CANNOT_RUN, "%s: %s", reason->key, reason->value);
	}
	return error_set(EXIT_CANNOT_RUN, "this kernel has none of the job's algorithms");
}

void plan_free(struct plan *plan)
{
	array_for_each(m, &plan->cells)
		measurement_free(m);
	array_free(&plan->cells);
	string_index_free(&plan->cell_keys);
	targets_free(plan->targets);
	string_map_free(&plan->left_out);
}
