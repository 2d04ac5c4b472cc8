/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Runs: one measurement of one cell by the module. */
#ifndef MACCTL_KERNEL_RUN_H
#define MACCTL_KERNEL_RUN_H

#include <sched.h>

#include "kernel/query.h"
#include "kmod/uapi/core_probes.h"

/* The job attributes of kmod/uapi/macbench.yaml. Zero leaves the module's default. */
struct run_request {
	const char *workload_name; /* in kmod/core/workload_table.h; nullptr for "crypto" */
	const struct attribute_list *attributes; /* from the option table */
	const int *sockets;			 /* sender, then receiver, for each session */
	size_t socket_count;
	struct crypto_params crypto_params;
	const char *reference;
	bool keyed;
	uint32_t key_bytes;
	const uint32_t *sizes;
	size_t size_count;
	uint64_t working_set_bytes;
	uint32_t sessions, depth;
	const cpu_set_t *cpus;
	bool hold;
	struct timing timing;
	uint64_t op_limit, interval_ns;
	uint64_t probe_ns; /* the time limit of the probe phase */
};

/* Indexed by attribute: COUNTER(result->counters, OPS). */
#define COUNTER(counters, name) ((double)(counters)[MACBENCH_A_COUNTERS_##name])
#define SYSTEM_TIME(result, name) ((double)(result)->system[MACBENCH_A_SYSTEM_##name##_NS])

struct run_session {
	uint32_t pid; /* of its worker thread */
	uint32_t cpu; /* on which it last ran */
	uint64_t counters[MACBENCH_A_COUNTERS_PAD];
	uint64_t p99_ns;
};

struct bucket {
	uint64_t ns, count;
};

struct probe_sample_list ARRAY_OF(struct mb_probe_sample);

struct run_result {
	char driver[NAME_BYTES];
	uint64_t counters[MACBENCH_A_COUNTERS_PAD];
	uint64_t system[MACBENCH_A_SYSTEM_PAD];
	double slices[MACBENCH_SLICES]; /* operations */
	double timer_overhead_ns;
	uint32_t threads;
	bool scheduler_clock; /* cpu-ns is sum_exec_runtime, as the kernel has no tracepoints */
	uint64_t late_ns;     /* how long after run_go()'s time it started */
	struct run_session *sessions;
	size_t session_count;
	struct bucket *buckets;
	size_t bucket_count;
	struct probe_sample_list probe_samples;
	uint32_t clock_probe_cycles; /* 0 if unknown */
};

/* Whether the module would take @request, with the memory that is available now. */
int run_check(const struct run_request *request);

/*
 * These return as link_wait() does. Starting a run that is held waits until it is ready and fills
 * in the sessions' pids; run_go() releases it at a time on CLOCK_MONOTONIC.
 */
int run_start(const struct run_request *request, struct run_result *result);
int run_go(uint64_t start_ns);
int run_finish(struct run_result *result, void (*show_progress)(void));

/* Ends a run that will not be finished, so that another can start. Keeps the recorded error. */
void run_abandon(void);

void run_result_free(struct run_result *result);

#endif
