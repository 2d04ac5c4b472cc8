/* SPDX-License-Identifier: GPL-2.0-only */
/* Types shared with macctl. No struct has padding, so the layout is the same in 32-bit macctl. */
#ifndef MACBENCH_BPF_SCHED_H
#define MACBENCH_BPF_SCHED_H

#include <linux/types.h>

#define PROBE_CPUS 1024
#define PROBE_NAME_BYTES 16

/*
 * Waits are counted in units of 16 ns, in 16 buckets for each power of two. The middle of a bucket
 * is within 3.2% of any wait in it from 256 ns on. The last one counts all waits from 9 minutes on.
 */
#define WAIT_UNIT_BITS 4
#define WAIT_STEP_BITS 4
#define WAIT_BUCKETS 512
#define WAIT_MAX_UNITS ((1ULL << 35) - 1)

enum probe_state {
	PROBE_ASLEEP,
	PROBE_WAITING,
	PROBE_RUNNING
};

/* The three *_wait_ns, run_ns and asleep_ns together cover a thread's window. */
enum probe_counter {
	PROBE_VOLUNTARY,
	PROBE_INVOLUNTARY,
	PROBE_MIGRATIONS,
	PROBE_LATER_MIGRATIONS, /* after a switch-out in the window, as the module counts them */
	PROBE_RUN_NS,
	PROBE_ASLEEP_NS,
	PROBE_SESSION_WAIT_NS, /* while another worker thread ran */
	PROBE_OTHER_WAIT_NS,   /* while any other task ran */
	PROBE_IDLE_WAIT_NS,    /* while the CPU left idle */
	PROBE_HARDIRQ_NS,      /* part of PROBE_RUN_NS */
	PROBE_SOFTIRQ_NS,      /* likewise */
	PROBE_COUNTERS
};

struct probe_thread {
	__u32 state;
	__u32 switched_out_in_window;
	__u64 since_ns; /* in the window's time, up to which the counters are complete */
	__u64 queued_ns;
	__u64 other_start_ns, idle_start_ns; /* the CPU's timers at since_ns */
	__u64 counters[PROBE_COUNTERS];
	__u64 longest_wait_ns;
	__u32 waits[WAIT_BUCKETS];
};

struct probe_cpu {
	__u64 since_ns;		       /* of the task that is running */
	__u64 other_timer, idle_timer; /* see read_timer() */
	__u64 contended_since_ns;      /* when @runnable last rose from 0 */
	__u64 blocked_ns; /* by the running task, of threads that have since migrated */
	__u64 hardirq_since_ns, hardirq_ns, softirq_since_ns;
	__u32 thread; /* the running one's index plus 1, or 0 */
	__u32 runnable;
	__u32 used;	  /* by the cell */
	__u32 unused[13]; /* pads to a multiple of the cache line size */
};

struct probe_migration {
	__u32 from, to;
};

struct probe_name {
	char text[PROBE_NAME_BYTES];
};

/* An interval in which one task ran on a CPU. */
struct probe_slice {
	__u64 from_ns, to_ns;
	__u32 cpu;
	__u32 thread; /* its index plus 1, or 0 for another task */
	struct probe_name name;
};

#endif
