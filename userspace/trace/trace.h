/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A cell's trace: the probes' data and the module's counters for the same threads. */
#ifndef MACCTL_TRACE_TRACE_H
#define MACCTL_TRACE_TRACE_H

#include "kmod/uapi/macbench.h"
#include "trace/probes.h"

/* Sums over the iterations, indexed by netlink attribute. */
struct module_totals {
	uint64_t counters[MACBENCH_A_COUNTERS_PAD];
};

/* Zero-initialized when empty. */
struct trace {
	struct probe_totals probes;
	struct module_totals *module; /* one for each thread */
	double timer_overhead_ns;     /* the overhead of timing one call */
	bool works_in_softirq;
};

/* The caller frees the result with value_delete(). */
struct row_sched *trace_summarize(const struct trace *trace);
void trace_clear(struct trace *trace);

#endif
