// SPDX-License-Identifier: GPL-2.0-or-later
#include "result/sched.h"

/* clang-format off */
#define T struct sched_breakdown
static const struct type_def sched_breakdown_type = STRUCT_TYPE(T,
	FIELD(T, crypto_ns), FIELD(T, switching_ns), FIELD(T, migration_ns),
	FIELD(T, other_sessions_ns), FIELD(T, background_ns), FIELD(T, interrupts_ns),
	FIELD(T, asleep_ns), FIELD(T, loop_ns), FIELD(T, unaccounted_ns));
#undef T

#define T struct sched_migration
static const struct type_def sched_migration_type = STRUCT_TYPE(T,
	FIELD(T, from), FIELD(T, to), FIELD(T, count));
#undef T

#define T struct sched_task
static const struct type_def sched_task_type = STRUCT_TYPE(T,
	FIELD(T, name), FIELD(T, cpu_ns));
#undef T

#define T struct sched_kernel_counters
static const struct type_def sched_kernel_counters_type = STRUCT_TYPE(T,
	FIELD(T, voluntary), FIELD(T, involuntary), FIELD(T, migrations),
	FIELD(T, migrations_probed));
#undef T

#define T struct sched_wait
static const struct type_def sched_wait_type = STRUCT_TYPE(T,
	FIELD(T, count), FIELD(T, p50_ns), FIELD(T, p99_ns), FIELD(T, max_ns),
	FIELD_OF(T, histogram, &histogram_type));
#undef T

#define T struct sched_per_session
static const struct type_def sched_per_session_type = STRUCT_TYPE(T,
	FIELD(T, voluntary), FIELD(T, involuntary), FIELD(T, migrations), FIELD(T, run_ns),
	FIELD(T, wait_ns), FIELD(T, hardirq_ns), FIELD(T, softirq_ns), FIELD(T, switch_cost_ns),
	FIELD(T, migration_cost_ns), FIELD(T, background_ns), FIELD(T, wait_p99_ns),
	FIELD_OF(T, wait_histogram, ARRAY_TYPE(&histogram_type)));
#undef T

#define T struct row_sched
const struct type_def row_sched_type = STRUCT_TYPE(T,
	FIELD(T, voluntary), FIELD(T, involuntary), FIELD(T, migrations), FIELD(T, run_ns),
	FIELD(T, wait_ns), FIELD(T, hardirq_ns), FIELD(T, softirq_ns), FIELD(T, switch_cost_ns),
	FIELD(T, migration_cost_ns), FIELD(T, switches), FIELD(T, window_ns), FIELD(T, wall_ns),
	FIELD(T, dropped),
	FIELD_OF(T, breakdown, &sched_breakdown_type),
	FIELD_OF(T, migration_matrix, ARRAY_TYPE(&sched_migration_type)),
	FIELD_OF(T, other_tasks, ARRAY_TYPE(&sched_task_type)),
	FIELD_OF(T, kernel_counters, &sched_kernel_counters_type),
	FIELD_OF(T, wait, &sched_wait_type),
	FIELD_OF(T, per_session, &sched_per_session_type));
#undef T
/* clang-format on */
