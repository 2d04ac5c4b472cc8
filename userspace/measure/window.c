// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The checks of Rashwan et al.'s Fig. 4. Each passes, or restarts the cell with another window, or
 * records a problem if the window cannot change.
 */
#include "measure/window.h"

#include <sys/param.h>

#include "util/parse.h"

#define INITIAL_WINDOW_NS (10 * NS_PER_MS)
#define MAX_WINDOW_NS (4 * NS_PER_S) /* or the budget, if that is longer */
#define TIME_SLICE_NS (3 * NS_PER_MS)
#define MAX_EXTENSION_FACTOR 4
#define MIN_OPS 20
#define MIN_PACED_OPS 100
#define MAX_OVERDUE_FRACTION 0.05

/* For offload. A burst is depth * sessions operations. */
#define MIN_BURSTS 8
#define PREFERRED_BURSTS 100
#define MAX_WINDOW_FOR_BURSTS_NS (500.0 * NS_PER_MS)

static uint64_t get_max_window_ns(const struct cell *cell)
{
	return MIN(MAX(MAX_WINDOW_NS, cell->budget_ns), MACBENCH_MAX_DURATION_S * NS_PER_S / 4);
}

/* A paced window holds at least two arrivals of each session, even above the maximum. */
static uint64_t clamp_window(const struct cell *cell, double window_ns)
{
	return (uint64_t)fmax(fmin(window_ns, (double)get_max_window_ns(cell)),
			      cell->rate_hz ? 2.0 * NS_PER_S / cell->rate_hz : 0);
}

uint64_t window_choose_initial(const struct cell *cell, uint32_t sessions, int cpu_count,
			       double tick_ns)
{
	double sessions_per_cpu = ceil((double)sessions / cpu_count), window_ns = 0;

	if (cell->rate_hz)
		window_ns = 1.5 * MIN_PACED_OPS * NS_PER_S / (cell->rate_hz * sessions);
	else if (sessions_per_cpu > 1)
		window_ns = 2 * sessions_per_cpu * ceil(TIME_SLICE_NS / tick_ns) * tick_ns;
	return clamp_window(cell, fmax(window_ns, ceil(INITIAL_WINDOW_NS / tick_ns) * tick_ns));
}

struct timing window_make_timing(uint64_t window_ns, uint64_t min_warmup_ns)
{
	uint64_t start_ns = MAX(window_ns / 4, min_warmup_ns);

	return (struct timing){ start_ns + window_ns, start_ns, start_ns + window_ns };
}

struct decision window_extend(const struct cell *cell, uint64_t window_ns, double factor,
			      struct row_workflow *workflow, const char *code, const char *reason)
{
	if (!cell_has_automatic_timing(cell) || window_ns >= get_max_window_ns(cell))
		return (struct decision){ ACTION_CONTINUE };
	window_ns = clamp_window(cell, (double)window_ns * factor);
	diagnostic_set(&workflow->adjustments, code, "window extended to %s: %s",
		       format_time((double)window_ns).text, reason);
	return (struct decision){ ACTION_RESTART, window_ns };
}

static struct decision fail_empty_window(const struct cell *cell,
					 const struct iteration_counts *counts)
{
	if (!counts->dropped_ops)
		error_record("no operation finished in a window of %s",
			     format_time((double)counts->window_ns).text);
	else if (*cell->net.protocol_name)
		error_record("every packet of the window was lost or rejected");
	else
		error_record("the driver's queue was full for the whole window");
	return (struct decision){ ACTION_FAIL,
				  .status = counts->dropped_ops ? ROW_ERROR : ROW_TOO_SHORT };
}

static struct decision check_operations(const struct cell *cell,
					const struct iteration_counts *counts,
					struct row_workflow *workflow)
{
	double min_ops = cell->rate_hz ? MIN_PACED_OPS : MIN_OPS;
	struct decision decision = {};

	if (counts->is_offloaded && !cell->rate_hz)
		min_ops = fmax(min_ops, (double)MIN_BURSTS * cell->depth * counts->sessions);
	/* A later iteration that stalled is an outlier, which the median tolerates. */
	if (counts->ops >= min_ops || cell->volume_bytes || (counts->ops && !counts->is_first))
		return decision;
	/* The factor is limited, because one stall of the machine can empty a short window. */
	decision = window_extend(cell, counts->window_ns,
				 fmin(fmax(1.5 * min_ops / counts->ops, 2), MAX_EXTENSION_FACTOR),
				 workflow, "few-operations", "too few operations finished");
	if (decision.action)
		return decision;
	if (!counts->ops)
		return fail_empty_window(cell, counts);
	diagnostic_set(&workflow->problems, "few-operations",
		       "only %.0f operations finished in a window (minimum %.0f)", counts->ops,
		       min_ops);
	return decision;
}

static struct decision check_offload(const struct cell *cell, const struct iteration_counts *counts,
				     struct row_workflow *workflow)
{
	double burst_ops = (double)cell->depth * counts->sessions, bursts = counts->ops / burst_ops;
	double burst_factor = fmin(1.2 * PREFERRED_BURSTS / bursts,
				   MAX_WINDOW_FOR_BURSTS_NS / (double)counts->window_ns);

	if (!counts->is_offloaded || cell->rate_hz || !counts->is_first)
		return (struct decision){};
	/* Hardware queues complete in bursts, so the operation count can be off by one burst. */
	if (burst_ops > 1 && bursts < PREFERRED_BURSTS && burst_factor >= 1.1)
		return window_extend(cell, counts->window_ns, burst_factor, workflow,
				     "few-operations", "too few operations finished");
	return (struct decision){};
}

static struct decision check_starvation(const struct cell *cell,
					const struct iteration_counts *counts,
					struct row_workflow *workflow)
{
	uint32_t max_sessions = MAX(counts->active_sessions / 2, 1);
	struct decision decision = {};

	if (counts->active_sessions == counts->sessions || cell->rate_hz || cell->volume_bytes)
		return decision;
	decision = window_extend(cell, counts->window_ns, 2, workflow, "starved",
				 "some sessions completed no operation");
	if (decision.action)
		return decision;
	if (cell->automatic_sessions) {
		diagnostic_set(&workflow->adjustments, "sessions",
			       "sessions reduced to %u: the machine was overloaded", max_sessions);
		return (struct decision){ ACTION_RESTART, .sessions = max_sessions };
	}
	diagnostic_set(&workflow->problems, "starved",
		       "overloaded: some of the %u sessions completed no operation in the window; "
		       "try --sessions %u",
		       counts->sessions, max_sessions);
	return decision;
}

static void check_overload(const struct cell *cell, const struct iteration_counts *counts,
			   struct row_workflow *workflow)
{
	if (cell->rate_hz && counts->overdue_ops > counts->sessions &&
	    counts->overdue_ops > MAX_OVERDUE_FRACTION * (counts->ops + counts->overdue_ops))
		diagnostic_set(
			&workflow->problems, "overloaded",
			"overloaded: the arrival rate exceeds the throughput, so latency grows with "
			"the duration; at most %.0f sessions can sustain this rate",
			floor(counts->ops * NS_PER_S / (double)counts->window_ns / cell->rate_hz));
}

struct decision window_validate(const struct cell *cell, const struct iteration_counts *counts,
				struct row_workflow *workflow)
{
	struct decision decision = check_operations(cell, counts, workflow);

	if (!decision.action)
		decision = check_offload(cell, counts, workflow);
	if (!decision.action)
		decision = check_starvation(cell, counts, workflow);
	if (!decision.action)
		check_overload(cell, counts, workflow);
	return decision;
}
