/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * CPU time, measured with mb_now() in tracepoint probes. A worker's CPU time runs from each switch
 * to it until the next switch from it, and includes the interrupts in between. The scheduler's own
 * figure counts whole ticks on some kernels, and can charge a waking task for another task's time.
 */
#ifndef MACBENCH_CPU_TIME_H
#define MACBENCH_CPU_TIME_H

#include "core/clock.h"
#include "uapi/macbench.h"

/* Without tracepoints, CPU time is the scheduler's figure and the system times are unknown. */
#define MB_USES_SCHEDULER_CLOCK (!IS_ENABLED(CONFIG_TRACEPOINTS))

/* CPU time outside the workers, summed over all CPUs. Indexed by attribute. */
struct mb_system_times {
	u64 ns[MACBENCH_A_SYSTEM_PAD];
};

void mb_cpu_time_init(void);
void mb_cpu_time_exit(void);

/*
 * Attaches the probes. They maintain a clock for each kthread that runs @thread_fn, whose data must
 * start with a struct mb_cpu_clock. mb_cpu_time_put() follows a success.
 */
int mb_cpu_time_get(int (*thread_fn)(void *data));
void mb_cpu_time_put(void);

void mb_system_times_read(struct mb_system_times *times);

/* Replaces a reading with the times that have elapsed since it. */
void mb_system_times_read_elapsed(struct mb_system_times *times);

/* Returns the calling thread's CPU time, from an arbitrary origin. May sleep. */
static inline u64 mb_cpu_clock_read(const struct mb_cpu_clock *clock)
{
	u64 off_cpu_ns, now_ns;

	if (MB_USES_SCHEDULER_CLOCK) {
		/* Entering the scheduler is the only way for a module to update the figure. */
		schedule();
		return current->se.sum_exec_runtime;
	}
	do {
		off_cpu_ns = READ_ONCE(clock->off_cpu_ns);
		now_ns = mb_now();
	} while (off_cpu_ns != READ_ONCE(clock->off_cpu_ns));
	return now_ns - off_cpu_ns;
}

#endif
