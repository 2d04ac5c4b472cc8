// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/workflow.h"

#include <errno.h>
#include <sys/param.h>

#include "measure/core_probes.h"
#include "measure/iteration.h"
#include "measure/metrics.h"
#include "measure/warmup.h"
#include "util/parse.h"

#define AUTO_SESSIONS 100 /* as in Rashwan et al. */

/* Short, because the precision of such a cell comes from its probed runs. */
#define PROBED_CELL_WINDOW_NS (4 * NS_PER_MS)

/* An accelerator may have to raise its clocks or wake its firmware. Each retry doubles the run. */
#define OFFLOAD_WARMUP_RUN_NS (2 * NS_PER_S)
#define MAX_WARMUP_RUNS 3

static uint64_t get_window_ns(const struct measurement *m)
{
	return m->timing.window_end_ns - m->timing.window_start_ns;
}

static void restart_with_window(struct measurement *m, uint64_t window_ns)
{
	uint64_t thread_warmup_ns = run_hooks_get_min_warmup_ns(&m->cell);

	if (window_ns)
		m->timing =
			window_make_timing(window_ns, MAX(thread_warmup_ns, m->target->settle_ns));
	measurement_restart(m);
}

static void start_iterations(struct measurement *m, uint32_t sessions)
{
	double tick_ns = (double)NS_PER_S / link_get_kernel_info()->hz;
	uint64_t window_ns = 0;

	m->sessions = sessions;
	m->timing = m->cell.timing;
	if (cell_has_automatic_timing(&m->cell) && iteration_supports_probes(m))
		window_ns = PROBED_CELL_WINDOW_NS;
	else if (cell_has_automatic_timing(&m->cell))
		window_ns = window_choose_initial(&m->cell, sessions, measurement_get_cpu_count(m),
						  tick_ns);
	restart_with_window(m, window_ns);
}

static uint32_t get_initial_sessions(const struct measurement *m)
{
	if (m->cell.session_per_cpu)
		return measurement_get_cpu_count(m);
	return m->cell.automatic_sessions ? AUTO_SESSIONS : m->cell.sessions;
}

static int run_capacity_trial(struct measurement *m)
{
	struct capacity_search *search = &m->capacity_search;
	[[gnu::cleanup(run_result_free)]] struct run_result result = {};
	int err;

	m->sessions = capacity_get_trial_sessions(search, &m->cell);
	m->timing = capacity_get_trial_timing(&m->cell, m->sessions);
	err = iteration_run(m, &result);
	if ((err == -E2BIG || err == MACBENCH_STATUS_CPU_OVERSUBSCRIBED) && m->sessions > 1)
		capacity_set_bound(search, m->sessions, err == -E2BIG ? "memory" : "session-limit");
	else if (err)
		return err;
	else
		capacity_add_trial(search, &m->cell, &result);
	measurement_restart(m);
	if (!search->is_complete)
		return 0;
	start_iterations(m, MAX(search->result.sessions, 1));
	if (!search->result.sessions)
		diagnostic_set(&m->row->workflow.problems, "over-budget",
			       "p99 latency exceeds the budget of %s even with one session",
			       format_time((double)m->cell.p99_budget_ns).text);
	return 0;
}

/* Makes long runs until one ends in a steady rate. The result applies to all the target's cells. */
static int detect_warmup(struct measurement *m)
{
	uint64_t duration_ns = m->cell.settle_ns ?: OFFLOAD_WARMUP_RUN_NS;
	const struct timing saved_timing = m->timing;
	struct target *target = m->target;
	int err = 0;

	for (int i = 0; i < MAX_WARMUP_RUNS && !err && !target->is_steady; i++, duration_ns *= 2) {
		[[gnu::cleanup(run_result_free)]] struct run_result result = {};
		double fraction;

		duration_ns = MIN(duration_ns, MACBENCH_MAX_DURATION_S * NS_PER_S / 2);
		m->timing = (struct timing){ duration_ns, 0, duration_ns };
		err = iteration_run(m, &result);
		fraction = err ? NAN : warmup_find_fraction(result.slices, MACBENCH_SLICES);
		target->is_steady = !isnan(fraction);
		if (fraction > 0)
			target->settle_ns = (uint64_t)((fraction + 2.0 / MACBENCH_SLICES) *
						       (double)duration_ns);
	}
	target->has_detected_warmup = !err;
	m->timing = saved_timing;
	measurement_restart(m);
	return err;
}

static bool needs_warmup_detection(const struct measurement *m)
{
	/* A paced rate is constant however slow the driver is. */
	return cell_has_automatic_timing(&m->cell) && !m->is_warmed_up &&
	       !m->target->has_detected_warmup && !m->cell.rate_hz &&
	       (m->row->offload || m->cell.settle_ns);
}

static void apply_warmup(struct measurement *m)
{
	const struct target *target = m->target;

	if (!cell_has_automatic_timing(&m->cell) || m->is_warmed_up || !target->has_detected_warmup)
		return;
	m->is_warmed_up = true;
	if (m->timing.window_start_ns < target->settle_ns)
		restart_with_window(m, get_window_ns(m));
	if (target->settle_ns)
		diagnostic_set(&m->row->workflow.adjustments, "slow-start",
			       "window moved to after the driver's warm-up of %s",
			       format_time((double)target->settle_ns).text);
	if (!target->is_steady)
		diagnostic_set(&m->row->workflow.problems, "not-steady",
			       "no steady state: the rate was still changing after %d warm-up runs",
			       MAX_WARMUP_RUNS);
}

static struct decision validate_window(struct measurement *m, const struct run_result *result)
{
	struct iteration_counts counts = {
		.window_ns = (uint64_t)metrics_get_window_ns(m, result),
		.sessions = m->sessions,
		.ops = COUNTER(result->counters, OPS),
		.dropped_ops = COUNTER(result->counters, QUEUE_FULL_COUNT),
		.overdue_ops = COUNTER(result->counters, OVERDUE),
		.is_first = m->row->timing.iterations == 1,
		.is_offloaded = m->row->offload,
	};

	for (size_t i = 0; i < result->session_count; i++)
		counts.active_sessions += COUNTER(result->sessions[i].counters, OPS) > 0;
	return window_validate(&m->cell, &counts, &m->row->workflow);
}

static void apply_decision(struct measurement *m, struct decision decision)
{
	switch (decision.action) {
	case ACTION_CONTINUE:
		break;
	case ACTION_RESTART:
		m->sessions = decision.sessions ?: m->sessions;
		restart_with_window(m, decision.window_ns);
		break;
	case ACTION_FINISH:
		measurement_finish(m);
		break;
	case ACTION_FAIL:
		measurement_fail(m, decision.status);
		break;
	}
}

/* A step is an iteration, a probed run, or both: whichever the cell still needs. */
static int run_step(struct measurement *m)
{
	[[gnu::cleanup(run_result_free)]] struct run_result result = {};
	struct decision decision = {};
	int err;

	if (measurement_is_searching(m))
		return run_capacity_trial(m);
	if (!m->sessions)
		start_iterations(m, get_initial_sessions(m));
	if (needs_warmup_detection(m))
		return detect_warmup(m);
	apply_warmup(m);
	if (convergence_needs_iteration(&m->cell, &m->convergence, m->row)) {
		err = iteration_run(m, &result);
		if (err)
			return err;
		/* If this iteration showed that the driver offloads, it was made too early. */
		decision = needs_warmup_detection(m) ? (struct decision){ ACTION_RESTART } :
						       validate_window(m, &result);
	}
	if (!iteration_supports_probes(m)) {
		core_probes_discard(m->row);
	} else if (!decision.action &&
		   convergence_needs_probes(&m->cell, &m->convergence, m->row)) {
		err = iteration_run_probes(m);
		if (err)
			return err;
	}
	if (!decision.action)
		decision = convergence_check(&m->cell, &m->convergence, m->row);
	apply_decision(m, decision);
	return 0;
}

/* The status of a cell that failed with @err, or ROW_OK if @err is not specific to the cell. */
static enum row_status get_failure_status(int err)
{
	switch (err) {
	case MACBENCH_STATUS_WRONG_OUTPUT:
		return ROW_WRONG_OUTPUT;
	case MACBENCH_STATUS_HUNG:
		return ROW_HUNG;
	case MACBENCH_STATUS_CPU_OFFLINE:
		return ROW_CPU_OFFLINE;
	case -ESTALE:
		return ROW_UNAVAILABLE;
	case MACBENCH_STATUS_CPU_OVERSUBSCRIBED:
	case -E2BIG:
	case -ENOMEM:
	case -ETIME:
		return ROW_NO_RESOURCES;
	default:
		return err > 0 || err == -EINVAL ? ROW_ERROR : ROW_OK;
	}
}

int workflow_step(struct measurement *m)
{
	int err = run_hooks_enter_cell(&m->cell);
	enum row_status status = ROW_UNAVAILABLE;

	if (err == -EBUSY || err == -EACCES)
		return err;
	measurement_continue(m);
	if (!err) {
		err = run_step(m);
		status = get_failure_status(err);
	}
	if (status == ROW_OK)
		return err;
	measurement_fail(m, status);
	return 0;
}
