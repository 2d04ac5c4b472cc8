/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The state of one cell during a sweep, and its result row. */
#ifndef MACCTL_MEASURE_MEASUREMENT_H
#define MACCTL_MEASURE_MEASUREMENT_H

#include "measure/capacity.h"
#include "measure/convergence.h"
#include "measure/run_hooks.h"
#include "measure/target.h"

struct measurement {
	struct cell cell;
	struct target *target;
	struct result_row *row; /* accumulates the iterations since the last restart */
	struct hook_states hook_states;

	/* Of the next iteration. @sessions is 0 before the first. */
	struct timing timing;
	uint32_t sessions;

	bool lacks_probes; /* its operations cannot be probed */
	bool is_warmed_up; /* @timing already allows for the driver's warm-up */
	struct convergence_state convergence;
	struct capacity_search capacity_search;
};

/* Takes ownership of @cell. @requested is the algorithm or driver name that was asked for. */
void measurement_init(struct measurement *m, const struct cell *cell, struct target *target,
		      const char *requested);
void measurement_free(struct measurement *m);

/* Discards the iterations so far, and the problems that only they had. */
void measurement_restart(struct measurement *m);

/* Ends the cell without metrics. The recorded error is the cause. */
void measurement_fail(struct measurement *m, enum row_status status);

/* Ends the cell, and computes its metrics. */
void measurement_finish(struct measurement *m);

/* Makes the row of an unfinished cell valid for saving, marked as interrupted. */
void measurement_suspend(struct measurement *m);

/* Removes that mark, before the next iteration. */
void measurement_continue(struct measurement *m);

/* The number of CPUs that the sessions can use now. */
int measurement_get_cpu_count(const struct measurement *m);

static inline bool measurement_is_finished(const struct measurement *m)
{
	return m->row->workflow.finished;
}

/* Whether the next iteration is a trial of the capacity search. */
static inline bool measurement_is_searching(const struct measurement *m)
{
	return m->cell.p99_budget_ns && !m->capacity_search.is_complete;
}

#endif
