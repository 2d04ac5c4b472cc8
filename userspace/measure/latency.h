/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The latency distribution of one or more runs. */
#ifndef MACCTL_MEASURE_LATENCY_H
#define MACCTL_MEASURE_LATENCY_H

#include "kernel/run.h"
#include "result/row.h"

#define auto_latency [[gnu::cleanup(latency_free)]] struct row_latency

/* Merges the run's histogram into @latency, which may be all zeros, and updates its statistics. */
void latency_add_run(struct row_latency *latency, const struct run_result *result);

/* Computes the statistics. A percentile is NaN unless at least one timed call can exceed it. */
void latency_update_statistics(struct row_latency *latency);
void latency_free(struct row_latency *latency);

#endif
