/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Converts the runs of one iteration to the metrics of docs/net.md. */
#ifndef MACCTL_NET_METRICS_H
#define MACCTL_NET_METRICS_H

#include "measure/measurement.h"
#include "net/protocol.h"

/* A run that was skipped has no operations, and the metrics that need it are then unknown. */
struct net_iteration {
	struct traffic protected, plain;
	struct baseline baseline;
};

/* Whether the CPU time of the row is that of the whole machine, and not the sessions'. */
bool net_has_machine_scope(const struct measurement *m);

/* Returns the CPU time of one operation in the row's scope, or NaN. */
double net_get_cpu_ns(const struct measurement *m, const struct run_result *result);

/* Adds one iteration to the row of @m. It may discard earlier ones that have another CPU scope. */
void net_metrics_add_iteration(struct measurement *m, struct net_iteration *iteration);

#endif
