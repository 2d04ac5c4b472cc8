/* SPDX-License-Identifier: GPL-2.0-only */
/* Workers: the kthreads that run sessions. Of n workers, worker i has sessions i, i + n, ... */
#ifndef MACBENCH_WORKER_H
#define MACBENCH_WORKER_H

#include "engine/batch.h"
#include "engine/probe.h"

/* A CPU's workers together have the scheduler weight of at most this many ordinary tasks. */
#define MB_MAX_CPU_WEIGHT 8

/* The state that the workers of a run share. */
struct mb_worker_pool {
	const struct mb_workload_ops *ops;
	struct mb_workload workload;
	u32 worker_count, workers_per_cpu;
	u32 timer_overhead_ps;
	struct mb_session **sessions;  /* created by the workers, freed by the run */
	struct mb_probe_results probe; /* from worker 0 */

	/* A worker increments each once, and wakes the job's wait queue. */
	atomic_t opened_count, finished_count;
	u64 start_ns;
	bool started; /* publishes start_ns */
};

struct mb_worker {
	struct mb_accounting accounting; /* first: see mb_cpu_time_get() */
	struct mb_queue queue;
	struct mb_batch batch;
	struct mb_worker_pool *pool;
	struct task_struct *task;
	pid_t pid;
	u32 index;
};

/* The thread function: opens the sessions, waits for the start, runs them and closes them. */
int mb_worker_run_thread(void *data);

/* Starts a thread. mb_worker_join() follows, after which the caller frees the worker by kfree(). */
struct mb_worker *mb_worker_create(struct mb_worker_pool *pool, u32 index, int cpu);
void mb_worker_join(struct mb_worker *worker);

#endif
