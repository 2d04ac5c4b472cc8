/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Converts the module's raw counts to the metrics of docs/metrics.md. */
#ifndef MACCTL_MEASURE_METRICS_H
#define MACCTL_MEASURE_METRICS_H

#include "measure/measurement.h"

/* Adds one iteration to the row of @m. An operation cost @cpu_ns. */
void metrics_add_iteration(struct measurement *m, const struct run_result *result, double cpu_ns);

/* The sessions' own CPU time per operation. */
double metrics_get_session_ns(const struct run_result *result);

/* The window's length, and its operation count with operations at its edges counted pro rata. */
double metrics_get_window_ns(const struct measurement *m, const struct run_result *result);
double metrics_get_work(const uint64_t *counters);

/* The mean CPU time inside a call, minus the cost of timing it. */
double metrics_get_task_ns(const uint64_t *counters, double timer_overhead_ns);

#endif
