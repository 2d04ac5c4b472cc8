/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The CPU time of the whole machine for each operation. */
#ifndef MACCTL_MEASURE_MACHINE_TIME_H
#define MACCTL_MEASURE_MACHINE_TIME_H

#include "kernel/run.h"

/* User processes are excluded. All members are NaN if the kernel has no tracepoints. */
struct machine_time {
	double hardirq_ns, softirq_ns, helper_ns; /* outside the workers */
	double system_ns;			  /* those three plus the workers' own CPU time */
};

struct machine_time machine_time_compute(const struct run_result *result, double window_ns);

#endif
