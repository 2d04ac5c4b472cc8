/* SPDX-License-Identifier: GPL-2.0-only */
/* A worker's counters: which operations and how much CPU time fall inside the window. */
#ifndef MACBENCH_ACCOUNTING_H
#define MACBENCH_ACCOUNTING_H

#include "core/params.h"
#include "engine/cpu_time.h"
#include "engine/histogram.h"

/* The results of one worker, or of all. */
struct mb_stats {
	u64 counters[MACBENCH_A_COUNTERS_PAD]; /* indexed by attribute */
	u64 slices[MACBENCH_SLICES + 1];       /* the last counts work after the duration */
};

enum mb_phase {
	MB_PHASE_WARMUP,
	MB_PHASE_WINDOW,
	MB_PHASE_COOLDOWN,
	MB_PHASE_ENDED,
};

/* Only the worker's own thread updates this. */
struct mb_accounting {
	struct mb_cpu_clock clock; /* first: see mb_cpu_time_get() */
	struct mb_stats stats;
	const struct mb_params *params;
	struct perf_event *cycle_counter;

	enum mb_phase phase;
	bool in_window;
	u64 start_ns;
	u64 phase_end_ns;
	u64 slice_end_ns, slice_ns;
	u32 slice_index;

	u64 now_ns;	   /* the latest reading of mb_now() */
	u64 work_start_ns; /* when the operations that finish next began to run */
	u64 leading_work;  /* done inside the window by operations that straddled its start */

	unsigned long switch_count; /* at the last mb_accounting_resume() */
	int cpu;
	u32 cold_call_count; /* calls still to be timed singly after the last context switch */
	bool migrated;
};

/* Whether merging takes the maximum of @counter instead of the sum. */
static inline bool mb_counter_is_maximum(int counter)
{
	return counter == MACBENCH_A_COUNTERS_END_NS ||
	       counter == MACBENCH_A_COUNTERS_MAX_LATENCY_NS;
}

void mb_stats_merge(struct mb_stats *total, const struct mb_stats *part);

/* @accounting is zeroed. Until mb_accounting_start(), only whole-run counters change. */
void mb_accounting_open(struct mb_accounting *accounting, const struct mb_params *params);
void mb_accounting_close(struct mb_accounting *accounting);
void mb_accounting_start(struct mb_accounting *accounting, u64 start_ns);

/* Returns the thread's cycle count from the PMU, or 0 if there is no complete count. May sleep. */
u64 mb_accounting_read_cycles(struct mb_accounting *accounting);

/* Updates now_ns and the CPU after a context switch. */
void mb_accounting_resume(struct mb_accounting *accounting);

/* After mb_accounting_resume(): records a switch between two steps, which took @cpu_ns. */
void mb_accounting_record_switch(struct mb_accounting *accounting, u64 cpu_ns);

/* Crosses the slice and phase boundaries up to now_ns, at which @ops operations finished. */
void mb_accounting_cross_boundaries(struct mb_accounting *accounting, u32 ops);

/* Ends the window early, at the operation limit. */
void mb_accounting_finish(struct mb_accounting *accounting);

#define MB_COUNTER(accounting, name) ((accounting)->stats.counters[MACBENCH_A_COUNTERS_##name])

/* Adds to a counter, inside the window only. */
#define mb_accounting_count(accounting, name, amount) \
	mb_accounting_add(accounting, MACBENCH_A_COUNTERS_##name, amount)

static inline void mb_accounting_add(struct mb_accounting *accounting, int counter, u64 amount)
{
	if (accounting->in_window)
		accounting->stats.counters[counter] += amount;
}

/* Records @ops operations that finished at now_ns. */
static inline void mb_accounting_advance(struct mb_accounting *accounting, u32 ops)
{
	u64 now_ns = accounting->now_ns;

	accounting->stats.slices[accounting->slice_index] += (u64)ops * MACBENCH_WORK_PER_OP;
	MB_COUNTER(accounting, RUN_OPS) += ops;
	mb_accounting_count(accounting, OPS, ops);
	if (unlikely(now_ns >= accounting->phase_end_ns || now_ns >= accounting->slice_end_ns))
		mb_accounting_cross_boundaries(accounting, ops);
	if (ops)
		accounting->work_start_ns = now_ns;
}

/* Records that no operation made progress until now_ns. */
static inline void mb_accounting_skip_wait(struct mb_accounting *accounting)
{
	mb_accounting_advance(accounting, 0);
	accounting->work_start_ns = accounting->now_ns;
}

/* Records @count operations with a latency of @ns each. */
static inline void mb_accounting_record_latency(struct mb_accounting *accounting,
						struct mb_histogram *histogram, u64 ns, u32 count)
{
	if (!accounting->in_window || !count)
		return;
	mb_histogram_add(histogram, ns, count);
	MB_COUNTER(accounting, MAX_LATENCY_NS) = max(MB_COUNTER(accounting, MAX_LATENCY_NS), ns);
}

/* Records the CPU time of one timed call. */
static inline void mb_accounting_record_call(struct mb_accounting *accounting, u64 ns)
{
	if (!accounting->cold_call_count) {
		mb_accounting_count(accounting, STEADY_CALLS, 1);
		mb_accounting_count(accounting, STEADY_NS, ns);
		return;
	}
	accounting->cold_call_count--;
	if (accounting->migrated) {
		mb_accounting_count(accounting, MIGRATED_CALLS, 1);
		mb_accounting_count(accounting, MIGRATED_NS, ns);
	} else {
		mb_accounting_count(accounting, SWITCHED_CALLS, 1);
		mb_accounting_count(accounting, SWITCHED_NS, ns);
	}
}

#endif
