/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The CPU time that context switches and migrations take, from the module's counters. */
#ifndef MACCTL_MEASURE_SWITCH_COSTS_H
#define MACCTL_MEASURE_SWITCH_COSTS_H

#include "kernel/run.h"
#include "result/row.h"

/* Adds one iteration's samples of the metrics in docs/tracing.md. */
void switch_costs_add_samples(struct result_row *row, const struct run_result *result,
			      bool has_one_size);

/* How much longer than the mean the first calls after one event take together, or NaN. */
double switch_costs_get_cold_ns(const uint64_t *counters, bool after_migration);

#endif
