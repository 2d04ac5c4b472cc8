// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/convergence.h"

#include <sys/param.h>

#include "measure/core_probes.h"

#define MAX_ITERATIONS 200
#define MIN_TIMED_CALLS 100 /* for p99 */
#define MAX_RESTARTS 2
#define MAX_DRIFT 0.03 /* or the precision, if that is larger */
#define MAX_MEAN_TO_MEDIAN_RATIO 1.25
#define MAX_LOOP_OVERHEAD_NS 200
#define MIN_ITERATION_NS (10 * NS_PER_MS)

static struct estimate estimate_metric(const struct result_row *row, enum metric metric)
{
	const struct number_list *samples = row_get_samples(row, metric);

	return stats_estimate(samples->items, samples->count);
}

/* The CPU time of a session that mostly sleeps is noisy, so offload converges on wall time. */
static enum metric get_primary_metric(const struct cell *cell, const struct result_row *row)
{
	if (row->probes)
		return METRIC_CORE_CYCLES;
	return row->offload && !cell->rate_hz ? METRIC_WALL_NS : METRIC_CPU_NS;
}

/* Halved at each restart, so that a drifting host does not triple the time of a sweep. */
static uint64_t get_budget_ns(const struct cell *cell, const struct convergence_state *state)
{
	return cell->budget_ns >> state->restarts;
}

bool convergence_is_precise(const struct cell *cell, const struct result_row *row)
{
	if (row->probes)
		return stats_get_relative_error(core_probes_estimate(row)) <= cell->precision;
	/* fmax() ignores the NaN of a paced cell, which has no wall_ns. */
	return fmax(stats_get_relative_error(estimate_metric(row, get_primary_metric(cell, row))),
		    stats_get_relative_error(estimate_metric(row, METRIC_WALL_NS))) <=
	       cell->precision;
}

bool convergence_needs_iteration(const struct cell *cell, const struct convergence_state *state,
				 const struct result_row *row)
{
	uint32_t iterations = row->timing.iterations;

	if (cell->iterations)
		return iterations < cell->iterations;
	if (iterations < STATS_MIN_SAMPLES)
		return true;
	if (iterations >= MAX_ITERATIONS || state->elapsed_ns >= get_budget_ns(cell, state))
		return false;
	/* More iterations do not make core_cycles more precise; more probed runs do. */
	return row->latency->timed_calls < MIN_TIMED_CALLS ||
	       (!row->probes && !convergence_is_precise(cell, row));
}

static bool lacks_clean_runs(const struct cell *cell, const struct result_row *row)
{
	return row_get_samples(row, METRIC_CORE_CYCLES)->count <
	       MIN(cell->iterations ?: STATS_MIN_SAMPLES, STATS_MIN_SAMPLES);
}

bool convergence_needs_probes(const struct cell *cell, const struct convergence_state *state,
			      const struct result_row *row)
{
	uint64_t budget_ns = get_budget_ns(cell, state);

	if (!row->probes)
		return true;
	/* Retries should not dominate a run whose length the user chose. */
	if (cell->iterations)
		budget_ns = MIN(budget_ns, state->elapsed_ns);
	if (state->probe_elapsed_ns >= budget_ns && state->probed_runs >= row->timing.iterations)
		return false;
	return lacks_clean_runs(cell, row) ||
	       (!cell->iterations && !convergence_is_precise(cell, row) &&
		row_get_samples(row, METRIC_CORE_CYCLES)->count < MAX_ITERATIONS);
}

static struct decision check_steady_state(const struct cell *cell, struct convergence_state *state,
					  struct result_row *row)
{
	enum metric metric = get_primary_metric(cell, row);
	const struct number_list *samples = row_get_samples(row, metric);
	struct estimate ramp = estimate_metric(row, METRIC_RAMP);
	double limit = fmax(MAX_DRIFT, cell->precision);
	double drift = stats_get_drift(samples->items, samples->count);
	bool is_ramping = ramp.low > 1 + limit || ramp.high < 1 / (1 + limit);
	struct decision decision = {};
	autofree char *reason = nullptr;

	/* If warm-up detection found no steady state, a longer window will not either. */
	if ((!is_ramping && !(drift > limit)) ||
	    diagnostic_find(&row->workflow.problems, "not-steady"))
		return decision;
	if (is_ramping)
		reason = xasprintf("the rate changed by %+.1f%% within a window (limit %g%%)",
				   100 * (ramp.median - 1), 100 * limit);
	else
		reason = xasprintf("%s drifted by %.1f%% (limit %g%%)", metric_defs[metric].name,
				   100 * drift, 100 * limit);
	if (state->restarts < MAX_RESTARTS)
		decision =
			window_extend(cell, row->timing.window_end_ns - row->timing.window_start_ns,
				      is_ramping ? 4 : 2, &row->workflow, "not-steady", reason);
	if (decision.action)
		state->restarts++;
	else
		diagnostic_set(&row->workflow.problems, "not-steady", "no steady state: %s",
			       reason);
	return decision;
}

/*
 * cpu_ns includes the time that interrupts or a host take from a session. If every call does the
 * same work, that shows as a mean far above the median call. In a probed row the interval shows it.
 */
static void check_disturbance(const struct cell *cell, struct result_row *row)
{
	if (row->probes || *cell->net.protocol_name || cell->sizes.count > 1 || row->offload ||
	    cell->rate_hz || cell->layout.in_place || cell->softirq)
		return;
	if (estimate_metric(row, METRIC_CPU_NS).median >
	    MAX_MEAN_TO_MEDIAN_RATIO * row->latency->p50_ns + MAX_LOOP_OVERHEAD_NS)
		diagnostic_set(&row->workflow.problems, "disturbed",
			       "interrupts or a busy host inflated cpu_ns to over %g times the "
			       "median call",
			       MAX_MEAN_TO_MEDIAN_RATIO);
}

static void check_added_cost(struct result_row *row)
{
	struct estimate added = estimate_metric(row, METRIC_ADDED_CPU_NS);

	if (added.low <= 0 || added.median <= 0)
		diagnostic_set(&row->workflow.problems, "within-noise",
			       "added_cpu_ns is not significantly above 0, so its shares are "
			       "meaningless");
}

struct decision convergence_check(const struct cell *cell, struct convergence_state *state,
				  struct result_row *row)
{
	struct row_workflow *workflow = &row->workflow;
	struct decision decision = {};
	bool is_precise;

	if (convergence_needs_iteration(cell, state, row) ||
	    (row->probes && convergence_needs_probes(cell, state, row)))
		return decision;
	if (row->timing.iterations >= STATS_MIN_SAMPLES)
		decision = check_steady_state(cell, state, row);
	if (decision.action)
		return decision;
	is_precise = convergence_is_precise(cell, row);
	if (!cell->iterations && row->timing.iterations > STATS_MIN_SAMPLES)
		diagnostic_set(&workflow->adjustments, "iterations",
			       "%u iterations, for a narrow interval and enough samples",
			       row->timing.iterations);
	if (row->probes && lacks_clean_runs(cell, row))
		diagnostic_set(
			&workflow->problems, "contended",
			"the core was rarely free of other load, so core_cycles is missing or "
			"has few samples");
	else if (!cell->iterations && !is_precise)
		diagnostic_set(&workflow->problems, "imprecise",
			       "the interval stayed wider than %g%% within the budget",
			       100 * cell->precision);
	check_disturbance(cell, row);
	check_added_cost(row);
	workflow->converged = is_precise && !workflow->problems.count;
	return (struct decision){ ACTION_FINISH };
}

uint64_t convergence_predict_remaining_ns(const struct cell *cell,
					  const struct convergence_state *state,
					  const struct row_timing *timing)
{
	uint64_t iteration_ns = timing->iterations ? state->elapsed_ns / timing->iterations :
						     MAX(timing->duration_ns, MIN_ITERATION_NS);
	uint32_t min_iterations = cell->iterations ?: STATS_MIN_SAMPLES;
	uint64_t budget_ns = get_budget_ns(cell, state);

	if (timing->iterations < min_iterations)
		return (min_iterations - timing->iterations) * iteration_ns;
	return iteration_ns + (budget_ns - MIN(state->elapsed_ns, budget_ns)) / 2;
}
