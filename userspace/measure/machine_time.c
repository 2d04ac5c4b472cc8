// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/machine_time.h"

#include <math.h>

struct machine_time machine_time_compute(const struct run_result *result, double window_ns)
{
	double ops_per_ns = COUNTER(result->counters, WORK) / MACBENCH_WORK_PER_OP / window_ns;
	/* The system times cover a span that is close to the window, but not equal to it. */
	double span_ops = result->scheduler_clock ? NAN : ops_per_ns * SYSTEM_TIME(result, SPAN);
	struct machine_time time = {
		.hardirq_ns = SYSTEM_TIME(result, HARDIRQ) / span_ops,
		.softirq_ns = SYSTEM_TIME(result, SOFTIRQ) / span_ops,
		.helper_ns = SYSTEM_TIME(result, HELPER) / span_ops,
	};

	time.system_ns = COUNTER(result->counters, CPU_NS) / COUNTER(result->counters, OPS) +
			 time.hardirq_ns + time.softirq_ns + time.helper_ns;
	return time;
}
