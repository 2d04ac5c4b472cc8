/* SPDX-License-Identifier: GPL-2.0-only */
/* A run: one measurement of one cell, from creating its workers to summing their results. */
#ifndef MACBENCH_RUN_H
#define MACBENCH_RUN_H

#include "engine/worker.h"

struct mb_run {
	struct mb_job job;
	struct mb_params params;
	struct mb_worker_pool pool;
	struct mb_worker **workers;
	u32 created_count;
	unsigned int hotplug_count;
	bool released;		/* by run-go */
	u64 requested_start_ns; /* 0 if run-go gave no time */

	struct mb_stats total;
	struct mb_histogram latency;
	struct mb_system_times system;
};

struct mb_job *mb_run_create(const struct mb_workload_ops *ops, struct genl_info *info);

/* Returns NULL if @job is not a run. */
struct mb_run *mb_job_to_run(struct mb_job *job);

/* Starts a held run at @monotonic_ns, or at once if that is 0 or past. */
int mb_run_release(struct mb_job *job, u64 monotonic_ns, struct netlink_ext_ack *extack);

static inline struct mb_worker *mb_run_get_worker(const struct mb_run *run, u32 session_index)
{
	return run->workers[session_index % run->pool.worker_count];
}

#endif
