/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A row's core_cycles, from runs of probed batches. */
#ifndef MACCTL_MEASURE_CORE_PROBES_H
#define MACCTL_MEASURE_CORE_PROBES_H

#include "result/row.h"
#include "util/probed_batch.h"

/* Sets the CPU that the next two functions concern. Without it, no floor is read or saved. */
void core_probes_select_cpu(int cpu);

/* Lowers the floor to @floor, which may be NaN. */
void core_probes_update_floor(double floor);

/*
 * Adds one run to @row: a sample of core_cycles and mean_core_cycles if it has enough clean
 * batches. Each run should have its own buffer and stack addresses.
 */
void core_probes_add_run(struct result_row *row, const struct probed_batch_list *batches);

/* Removes the probed runs from @row. */
void core_probes_discard(struct result_row *row);

/* Whether a lower floor has since shown that the clean batches of @row were contended. */
bool core_probes_are_stale(const struct result_row *row);

/* The estimate of core_cycles, with an interval that allows for differences between boots. */
struct estimate core_probes_estimate(const struct result_row *row);

/* Sets the estimates of both metrics, and widens those of the time metrics, which must be set. */
void core_probes_summarize(struct result_row *row);

#endif
