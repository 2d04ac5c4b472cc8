/* SPDX-License-Identifier: GPL-2.0-only */
/* The wall clock, and the current thread's scheduler state. */
#ifndef MACBENCH_CLOCK_H
#define MACBENCH_CLOCK_H

#include <linux/sched.h>
#include <linux/timekeeping.h>

#include "core/compat.h"

/* A worker's clock. Probes write it only while its thread is switched out or interrupted. */
struct mb_cpu_clock {
	u64 off_cpu_ns;			 /* in total */
	u64 switch_out_ns, switch_in_ns; /* the latest */
	u64 net_rx_ns;			 /* CPU time in the NET_RX softirq, */
	bool times_net_rx;		 /* while the thread has set this */
};

void mb_clock_init(void);

/* Nanoseconds, comparable between CPUs. */
#if defined(CONFIG_UML_X86)
u64 mb_now(void);
#else
#define mb_now() ktime_get_ns()
#endif

/* Sleeps, in the task state that the caller set, until mb_now() is @when_ns or a wake-up. */
void mb_schedule_until(u64 when_ns);

/* Returns 0 without a TSC of known rate. */
u32 mb_clock_get_tsc_khz(void);

static inline unsigned long mb_get_switch_count(void)
{
	return READ_ONCE(current->nvcsw) + READ_ONCE(current->nivcsw);
}

static __always_inline bool mb_should_yield(struct thread_info *thread)
{
	/* A plain read folds into the test; a stale value is harmless. */
	return unlikely(data_race(thread->flags) & MB_RESCHED_FLAGS);
}

/* With lazy preemption, cond_resched() alone does not yield. */
static __always_inline void mb_yield_if_needed(void)
{
	if (mb_should_yield(current_thread_info()))
		schedule();
	else
		cond_resched(); /* reports a quiescent state to RCU */
}

#endif
