/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cost of an operation in core cycles, from the batches that had the core to themselves. */
#ifndef MACCTL_STATS_CORE_CYCLES_H
#define MACCTL_STATS_CORE_CYCLES_H

#include "util/probed_batch.h"

/* A batch is clean if the contention before and after it is this close to the floor. */
#define CONTENTION_TOLERANCE 0.02

struct batch_summary {
	/* Per operation, over the clean batches of the fastest session. NaN if there are too few.
	 */
	double median_cycles, mean_cycles;
	double ghz; /* the median over all batches */
	double contended_share;
	double low_ns, high_ns; /* per operation: the 5th and 95th percentiles of all batches */
};

/*
 * The lowest level of contention that many of @batches share, or NaN. It is the core's floor only
 * if the SMT sibling was idle for some of them.
 */
double batches_find_floor(const struct probed_batch_list *batches);

struct batch_summary batches_summarize(const struct probed_batch_list *batches, double floor);

#endif
