/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs a cell once: a timed iteration, or a run of probed batches. */
#ifndef MACCTL_MEASURE_ITERATION_H
#define MACCTL_MEASURE_ITERATION_H

#include "measure/measurement.h"

/* The request for one run of @cell. */
struct run_request iteration_make_request(const struct cell *cell, struct target *target,
					  uint32_t sessions, struct timing timing);

/* Runs @m with its current timing and adds the samples to its row. Returns as link_wait() does. */
int iteration_run(struct measurement *m, struct run_result *result);

/* Whether core_cycles would describe the cell: one bound, unpaced session that runs on the CPU. */
bool iteration_supports_probes(const struct measurement *m);

/* Makes one run of probed batches for a cell that has an iteration, and adds it to the row. */
int iteration_run_probes(struct measurement *m);

#endif
