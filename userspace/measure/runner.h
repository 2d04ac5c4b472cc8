/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A runner turns one iteration of a cell into runs of the module, and their counts into metrics. */
#ifndef MACCTL_MEASURE_RUNNER_H
#define MACCTL_MEASURE_RUNNER_H

#include "measure/measurement.h"

/* Callbacks that return int return as link_wait() does. */
struct runner_ops {
	/* Optional. Sets defaults and checks options. Gets every cell, accepted or not. */
	int (*validate_cell)(struct cell *cell);
	bool (*accepts_cell)(const struct cell *cell);
	/* Optional. Rewrites the cell's algorithm name before the kernel is asked for it. */
	void (*resolve_algorithm)(struct cell *cell);
	/*
	 * Fills in what depends on the driver, and rejects what the driver cannot do. @request has
	 * the cell's load and the longest timing, for run_check(). Not called for a failed target.
	 */
	int (*prepare_cell)(struct cell *cell, const struct target *target,
			    const struct run_request *request);
	/*
	 * Makes the runs with run_with_hooks(), then calls metrics_add_iteration() on @m.
	 * @request has the cell's load and timing. @result gets the main run; the caller frees it.
	 */
	int (*run_iteration)(struct measurement *m, const struct run_request *request,
			     struct run_result *result);
	/*
	 * Optional; without it, cells have no core_cycles. Makes the main run of @request, which
	 * asks for probed batches, as a baseline run. Adds nothing to @m.
	 */
	int (*run_probed)(struct measurement *m, const struct run_request *request,
			  struct run_result *result);
	/* Optional. Releases what the runner set up. */
	void (*finish_sweep)(void);
};

/* The first registered runner that accepts a cell runs it. */
void runner_register(const struct runner_ops *runner);
const struct runner_ops *runner_find(const struct cell *cell);
int runners_validate_cell(struct cell *cell);
void runners_finish_sweep(void);

#endif
