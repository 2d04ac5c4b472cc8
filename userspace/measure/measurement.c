// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/measurement.h"

#include <inttypes.h>
#include <unistd.h>

#include "measure/core_probes.h"
#include "measure/latency.h"

/* Present in every row that has metrics, if only as null. */
static const enum metric required_metrics[] = {
	METRIC_CPU_NS,
	METRIC_WALL_NS,
	METRIC_ABSOLUTE_TASK_CYCLES,
	METRIC_ABSOLUTE_EFFECTIVE_CYCLES,
	METRIC_APPARENT_TASK_CYCLES,
	METRIC_APPARENT_EFFECTIVE_CYCLES,
	METRIC_OPS_PER_S,
	METRIC_BYTES_PER_S,
};

static double get_size_bytes(const struct cell *cell)
{
	return cell->operation == MACBENCH_OP_KEY ? 0 : cell->sizes.mean_bytes;
}

/* Result files store this key for --resume, so its format must not change. */
static char *format_cell_key(const struct cell *cell, const char *requested)
{
	auto_string_list conditions = {};
	autofree char *joined = nullptr;

	array_for_each(condition, &cell->row_conditions)
		string_list_addf(&conditions, "\"%s\":\"%s\"", condition->key, condition->value);
	string_list_sort(&conditions);
	joined = string_list_join(&conditions, ",");
	return xasprintf("%s %s %.10g n=%u/%d/%d d=%u t=%" PRIu64 "/%" PRIu64 "/%" PRIu64
			 " k=%u {%s} %s",
			 requested, operation_names[cell->operation], get_size_bytes(cell),
			 cell->sessions, cell->automatic_sessions, cell->session_per_cpu,
			 cell->depth, cell->timing.duration_ns, cell->timing.window_start_ns,
			 cell->timing.window_end_ns, cell->iterations, joined, cell->label ?: "");
}

/* Fills in the members of an empty row that do not depend on the iterations. */
static void describe_cell(struct measurement *m, const char *requested)
{
	const struct cell *cell = &m->cell;
	const struct target *target = m->target;
	const struct driver *driver = &target->driver;
	struct result_row *row = m->row;

	string_assign(&row->label, cell->label);
	string_assign(&row->algorithm, *driver->algorithm ? driver->algorithm : requested);
	string_assign(&row->requested, requested);
	string_assign(&row->proposal, cell->proposal);
	string_assign(&row->operation, *cell->net.protocol_name ? cell->net.protocol_name :
								  operation_names[cell->operation]);
	row->size_bytes = get_size_bytes(cell);
	row->sessions = m->sessions ?: cell->sessions;
	row->depth = cell->depth;
	string_map_update(&row->conditions, &cell->row_conditions);
	if (!*cell->net.protocol_name) {
		row->may_backlog = value_new(&bool_type);
		*row->may_backlog = cell->may_backlog;
	}

	string_assign(&row->driver, *driver->name ? driver->name : nullptr);
	string_assign(&row->api, api_names[driver->api]);
	string_assign(&row->default_driver,
		      *driver->default_driver ? driver->default_driver : nullptr);
	row->priority = driver->priority;
	row->may_fall_back = driver->may_fall_back && driver->async;
	row->key_bytes = target->key_bytes;
	row->tag_bytes = cell->net.tag_bytes ?: target->tag_bytes;
	row->known_answer = target->known_answer;
	string_assign(&row->implementation, target_get_implementation(target, cell));

	row->timing.duration_ns = m->timing.duration_ns;
	row->timing.window_start_ns = m->timing.window_start_ns;
	row->timing.window_end_ns = m->timing.window_end_ns;
}

void measurement_init(struct measurement *m, const struct cell *cell, struct target *target,
		      const char *requested)
{
	*m = (struct measurement){ *cell, target, value_new(&result_row_type),
				   .timing = cell->timing };
	describe_cell(m, requested);
	m->row->workflow = (struct row_workflow){
		.automatic = cell_has_automatic_timing(cell),
		.precision = cell->precision,
		.budget_ns = cell->budget_ns,
		.settle_ns = cell->settle_ns,
		.cell = format_cell_key(cell, requested),
	};
}

void measurement_free(struct measurement *m)
{
	cell_free(&m->cell);
	value_delete(&result_row_type, m->row);
	value_free(&row_capacity_type, &m->capacity_search.result);
	run_hooks_clear_states(&m->hook_states);
}

/* These are facts about the driver or the cell, and do not depend on the window. */
static bool is_persistent_problem(const char *code)
{
	return streq(code, "rejected") || streq(code, "over-budget") || streq(code, "not-steady");
}

void measurement_restart(struct measurement *m)
{
	struct result_row *row = m->row, previous = *row;
	struct diagnostic_list *problems = &row->workflow.problems;

	value_init(&result_row_type, row);
	describe_cell(m, previous.requested);
	row->offload = previous.offload;
	row->timing.spent_ns = previous.timing.spent_ns;
	row->workflow = previous.workflow;
	previous.workflow = (struct row_workflow){};
	value_free(&result_row_type, &previous);

	for (size_t i = problems->count; i--;) {
		if (!is_persistent_problem(problems->items[i].code))
			diagnostic_remove(problems, problems->items[i].code);
	}
	m->convergence = (struct convergence_state){ .restarts = m->convergence.restarts };
	run_hooks_clear_states(&m->hook_states);
}

void measurement_fail(struct measurement *m, enum row_status status)
{
	measurement_restart(m);
	string_assign(&m->row->error, error_get_message());
	m->row->status = status;
	m->row->workflow.finished = true;
}

static void summarize_iterations(struct measurement *m)
{
	struct result_row *row = m->row;

	for (size_t i = 0; i < ARRAY_SIZE(required_metrics); i++)
		row_set_estimate(row, required_metrics[i], (struct estimate){ NAN, NAN, NAN });
	array_for_each(samples, &row->samples) {
		struct estimate estimate =
			stats_estimate(samples->values.items, samples->values.count);

		if (isfinite(estimate.median))
			row_set_estimate(row, samples->metric, estimate);
	}
	core_probes_summarize(row);
	latency_update_statistics(row->latency);
	run_hooks_describe_row(&m->hook_states, row);
	if (m->cell.p99_budget_ns && !row->capacity) {
		double sessions = m->capacity_search.result.sessions;

		row->capacity = value_new(&row_capacity_type);
		value_copy(&row_capacity_type, row->capacity, &m->capacity_search.result);
		row_set_estimate(row, METRIC_CAPACITY_SESSIONS,
				 (struct estimate){ sessions, sessions, sessions });
	}
}

static bool is_compared_by_samples(enum metric metric)
{
	return metric == METRIC_CORE_CYCLES || metric == METRIC_MEAN_CORE_CYCLES ||
	       metric == METRIC_CPU_NS || metric == METRIC_WALL_NS || metric == METRIC_P99_NS;
}

void measurement_finish(struct measurement *m)
{
	struct result_row *row = m->row;

	summarize_iterations(m);
	row->workflow.finished = true;
	/* The other samples were needed only for resuming. */
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
		if (!is_compared_by_samples(metric))
			row_remove_samples(row, metric);
	}
}

void measurement_suspend(struct measurement *m)
{
	if (m->row->timing.iterations) {
		summarize_iterations(m);
		diagnostic_set(&m->row->workflow.problems, "interrupted",
			       "interrupted before its last iteration");
	} else {
		m->row->status = ROW_INTERRUPTED;
		string_assign(&m->row->error, "interrupted before its first iteration");
	}
}

void measurement_continue(struct measurement *m)
{
	m->row->status = ROW_OK;
	string_assign(&m->row->error, nullptr);
	diagnostic_remove(&m->row->workflow.problems, "interrupted");
}

int measurement_get_cpu_count(const struct measurement *m)
{
	return CPU_COUNT(&m->cell.cpus) ?: (int)sysconf(_SC_NPROCESSORS_ONLN);
}
