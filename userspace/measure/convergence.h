/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The stopping rule: decides from a row's samples when its cell ends. No I/O and no state. */
#ifndef MACCTL_MEASURE_CONVERGENCE_H
#define MACCTL_MEASURE_CONVERGENCE_H

#include "measure/window.h"

/* What the stopping rule needs that is not in the row. */
struct convergence_state {
	uint64_t elapsed_ns;	   /* in the row's iterations */
	uint64_t probe_elapsed_ns; /* in its probed runs */
	uint32_t probed_runs;
	unsigned int restarts; /* because of drift */
};

/* Whether the cell needs another iteration, and if it can be probed, another probed run. */
bool convergence_needs_iteration(const struct cell *cell, const struct convergence_state *state,
				 const struct result_row *row);
bool convergence_needs_probes(const struct cell *cell, const struct convergence_state *state,
			      const struct result_row *row);

/*
 * Called after each valid step. Records adjustments and problems in @row, and with ACTION_FINISH
 * whether it converged.
 */
struct decision convergence_check(const struct cell *cell, struct convergence_state *state,
				  struct result_row *row);

/* Whether core_cycles, or without probes the time, is within the cell's precision. */
bool convergence_is_precise(const struct cell *cell, const struct result_row *row);

/* An estimate for the progress line. */
uint64_t convergence_predict_remaining_ns(const struct cell *cell,
					  const struct convergence_state *state,
					  const struct row_timing *timing);

#endif
