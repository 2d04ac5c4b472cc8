/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The "sched" member of a row that was measured with --trace. See docs/tracing.md. */
#ifndef MACCTL_RESULT_SCHED_H
#define MACCTL_RESULT_SCHED_H

#include "result/histogram.h"

struct sched_breakdown {
	double crypto_ns, switching_ns, migration_ns, other_sessions_ns, background_ns;
	double interrupts_ns, asleep_ns, loop_ns, unaccounted_ns;
};

struct sched_migration {
	int from, to;
	uint64_t count;
};
struct sched_migration_list ARRAY_OF(struct sched_migration);

struct sched_task {
	char *name;
	uint64_t cpu_ns;
};
struct sched_task_list ARRAY_OF(struct sched_task);

struct sched_kernel_counters {
	uint64_t voluntary, involuntary, migrations, migrations_probed;
};

struct sched_wait {
	uint64_t count;
	double p50_ns, p99_ns;
	uint64_t max_ns;
	struct histogram histogram;
};

/* Parallel arrays, with one element per traced thread. */
struct sched_per_session {
	struct number_list voluntary, involuntary, migrations;
	struct number_list run_ns, wait_ns, hardirq_ns, softirq_ns;
	struct number_list switch_cost_ns, migration_cost_ns, background_ns, wait_p99_ns;
	struct ARRAY_OF(struct histogram) wait_histogram;
};

struct row_sched {
	uint64_t voluntary, involuntary, migrations;
	uint64_t run_ns, wait_ns, hardirq_ns, softirq_ns;
	double switch_cost_ns, migration_cost_ns;
	uint64_t switches, window_ns, wall_ns, dropped;
	struct sched_breakdown breakdown;
	struct sched_migration_list migration_matrix;
	struct sched_task_list other_tasks;
	struct sched_kernel_counters kernel_counters;
	struct sched_wait wait;
	struct sched_per_session per_session;
};

extern const struct type_def row_sched_type;

#endif
