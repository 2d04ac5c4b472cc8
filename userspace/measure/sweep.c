// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/sweep.h"

#include <errno.h>

#include "measure/core_probes.h"
#include "measure/degradation.h"
#include "measure/plan.h"
#include "measure/resume.h"
#include "measure/runner.h"
#include "measure/sweep_progress.h"
#include "measure/workflow.h"
#include "util/interrupt.h"
#include "util/progress.h"

#define CHECKPOINT_INTERVAL_NS (10 * NS_PER_S)

/* Appends the plan's rows to @rows without copying them. */
static void collect_rows(struct plan *plan, struct row_list *rows)
{
	array_for_each(m, &plan->cells) {
		if (!measurement_is_finished(m))
			measurement_suspend(m);
		array_append(rows, m->row);
	}
	degradation_update_rows(rows);
}

static void save_checkpoint(struct plan *plan, const struct result *result, const char *path)
{
	struct result checkpoint = *result;

	checkpoint.rows = (struct row_list){};
	collect_rows(plan, &checkpoint.rows);
	if (result_save(&checkpoint, path))
		log_message("%s", error_get_message());
	array_free(&checkpoint.rows);
}

static uint64_t predict_remaining_ns(const struct measurement *m)
{
	if (measurement_is_finished(m))
		return 0;
	return convergence_predict_remaining_ns(&m->cell, &m->convergence, &m->row->timing);
}

/* Runs the cells round-robin, one iteration each, so that drift affects all of them equally. */
static int measure_unfinished_cells(struct plan *plan, const struct result *result,
				    const char *checkpoint_path)
{
	uint64_t start_ns = get_monotonic_ns(), checkpoint_ns = start_ns, remaining_ns = 0;
	size_t unfinished_count = 0;

	array_for_each(m, &plan->cells) {
		remaining_ns += predict_remaining_ns(m);
		unfinished_count += !measurement_is_finished(m);
	}
	for (size_t i = 0; unfinished_count; i = (i + 1) % plan->cells.count) {
		struct measurement *m = &plan->cells.items[i];
		int err;

		if (measurement_is_finished(m))
			continue;
		sweep_progress_update(m->row->requested, m->row->operation, start_ns, remaining_ns);
		remaining_ns -= predict_remaining_ns(m);
		err = is_interrupted() ? error_set(-EINTR, "interrupted") : workflow_step(m);
		if (err)
			return err;
		remaining_ns += predict_remaining_ns(m);
		unfinished_count -= measurement_is_finished(m);
		if (checkpoint_path && unfinished_count &&
		    get_monotonic_ns() - checkpoint_ns > CHECKPOINT_INTERVAL_NS) {
			save_checkpoint(plan, result, checkpoint_path);
			checkpoint_ns = get_monotonic_ns();
		}
	}
	return 0;
}

/* Restarts the finished cells whose contention floor turned out to be false. */
static bool restart_stale_cells(struct plan *plan)
{
	bool any_restarted = false;

	array_for_each(m, &plan->cells) {
		if (!core_probes_are_stale(m->row))
			continue;
		measurement_restart(m);
		m->row->workflow.finished = m->row->workflow.converged = false;
		any_restarted = true;
	}
	return any_restarted;
}

static int measure_cells(struct plan *plan, const struct result *result,
			 const char *checkpoint_path)
{
	int err;

	do
		err = measure_unfinished_cells(plan, result, checkpoint_path);
	while (!err && restart_stale_cells(plan));
	return err;
}

static int resume_cells(struct plan *plan, const struct result *resumed,
			const struct environment *environment)
{
	int err = resume_check_environment(&resumed->environment, environment);

	for (size_t i = 0; i < resumed->rows.count && !err; i++) {
		const struct result_row *row = resumed->rows.items[i];
		ptrdiff_t index = string_index_find(&plan->cell_keys, row->workflow.cell ?: "");

		/* The row would be missing from the new result, which may replace this one. */
		if (index < 0)
			return error_set(-EINVAL,
					 "cannot resume: result %zu is not a cell of this command",
					 i + 1);
		resume_measurement(&plan->cells.items[index], row);
	}
	return err;
}

static int start_hooks(const struct plan *plan, const char *timeline_path)
{
	int err = 0;

	run_hooks_start_sweep(plan->cells.count, timeline_path);
	array_for_each(m, &plan->cells)
		err = err ?: run_hooks_check_cell(&m->cell);
	return err;
}

static int finish_hooks(const struct plan *plan)
{
	autofree struct hook_states *states = xcalloc(plan->cells.count, sizeof(*states));

	for (size_t i = 0; i < plan->cells.count; i++)
		states[i] = plan->cells.items[i].hook_states;
	return run_hooks_finish_sweep(states, plan->cells.count);
}

static void describe_sweep(const struct plan *plan, struct result *result)
{
	const struct kernel_info *info = link_get_kernel_info();
	struct environment *environment = &result->environment;

	if (!environment->hz) {
		environment->preemption = xstrdup(info->preemption);
		environment->debug_options = string_list_split(info->debug_options, " ");
		environment->hz = info->hz;
		environment->tsc_khz = info->tsc_khz;
		environment->uml_simd = info->uml_simd;
	}
	string_map_update(&result->left_out, &plan->left_out);
	array_for_each(entry, &plan->left_out)
		log_message("leaving out %s: %s", entry->key, entry->value);
}

/* Prints each cause once per driver, and returns whether any cell failed. */
static bool report_failures(const struct plan *plan)
{
	auto_string_list messages = {};

	array_for_each(m, &plan->cells) {
		const struct result_row *row = m->row;
		/* A cell with rejected packets has metrics, but fails the command. */
		const struct diagnostic *rejected =
			diagnostic_find(&row->workflow.problems, "rejected");
		autofree char *message = nullptr;

		if (row->status != ROW_OK && row->status != ROW_INTERRUPTED)
			message = xasprintf("%s: %s", row->requested, row->error);
		else if (rejected)
			message = xasprintf("%s: %s", row->requested, rejected->text);
		if (message && string_list_add_unique(&messages, message))
			log_message("%s", message);
	}
	return messages.count;
}

static enum exit_status run_plan(struct plan *plan, struct result *result,
				 const char *checkpoint_path)
{
	int err = measure_cells(plan, result, checkpoint_path), hook_err;
	bool any_started = false, any_available = false, any_failed;

	progress_clear();
	if (err)
		log_message("%s", error_get_message());
	hook_err = finish_hooks(plan);
	any_failed = report_failures(plan);
	array_for_each(m, &plan->cells) {
		any_started |= m->row->timing.iterations || measurement_is_finished(m);
		any_available |= m->row->status != ROW_UNAVAILABLE;
	}
	if (any_started) {
		collect_rows(plan, &result->rows);
		array_for_each(m, &plan->cells)
			m->row = nullptr;
	}
	if (hook_err || (any_available && (any_failed || err == -EINTR)))
		return EXIT_FAILED;
	return err || any_failed ? EXIT_CANNOT_RUN : EXIT_DONE;
}

enum exit_status sweep_run(const struct job_list *jobs, struct result *result,
			   const struct sweep_options *options)
{
	static const struct sweep_options default_options;
	struct plan plan = {};
	enum exit_status status = plan_init(&plan, jobs);

	options = options ?: &default_options;
	if (!status && options->resumed &&
	    resume_cells(&plan, options->resumed, &result->environment))
		status = EXIT_USAGE;
	if (!status && start_hooks(&plan, options->timeline_path))
		status = EXIT_CANNOT_RUN;
	if (status) {
		error_report(status);
	} else {
		interrupt_catch();
		describe_sweep(&plan, result);
		status = run_plan(&plan, result, options->checkpoint_path);
	}
	plan_free(&plan);
	runners_finish_sweep();
	return status;
}
