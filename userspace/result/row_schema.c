// SPDX-License-Identifier: GPL-2.0-or-later
/* The members of a result row in JSON and CSV, in the order in which they are written. */
#include "result/row.h"

const char *const row_status_names[] = {
	[ROW_OK] = "ok",
	[ROW_WRONG_OUTPUT] = "wrong-output",
	[ROW_ERROR] = "error",
	[ROW_HUNG] = "hung",
	[ROW_CPU_OFFLINE] = "cpu-offline",
	[ROW_TOO_SHORT] = "too-short",
	[ROW_UNAVAILABLE] = "unavailable",
	[ROW_NO_RESOURCES] = "no-resources",
	[ROW_INTERRUPTED] = "interrupted",
	nullptr,
};

static bool is_kernel_row(const void *data)
{
	const struct result_row *row = data;

	return !row->tls.key_exchange;
}

static bool is_measured_kernel_row(const void *data)
{
	const struct result_row *row = data;

	return is_kernel_row(row) && row->status == ROW_OK;
}

/* A simulation, such as callgrind's, has no samples and no cycle source, not even null. */
static bool is_timed_row(const void *data)
{
	const struct result_row *row = data;

	return row->status == ROW_OK && (row->cycle_source || row->samples.count);
}

static bool has_duration(const void *data)
{
	const struct row_timing *timing = data;

	return timing->duration_ns;
}

static bool has_no_median(const void *data)
{
	const struct estimate *estimate = data;

	return !isfinite(estimate->median);
}

static bool has_sa(const void *net)
{
	return ((const struct row_net *)net)->sa.count;
}

static bool is_ranked(const void *data)
{
	const struct row_ranking *ranking = data;

	return ranking->overall.position;
}

/* clang-format off */
#define T struct estimate
const struct type_def estimate_type = {
	TYPE_STRUCT, sizeof(T), FIELDS(FIELD(T, median), FIELD(T, low), FIELD(T, high)),
	.is_null = has_no_median,
};
#undef T

#define T struct diagnostic
static const struct type_def diagnostic_type = STRUCT_TYPE(T,
	FIELD(T, code, .flags = FIELD_REQUIRED),
	FIELD(T, text, .flags = FIELD_REQUIRED));
#undef T

const struct type_def diagnostic_list_type = {
	TYPE_ARRAY, sizeof(struct diagnostic_list), .element = &diagnostic_type,
};

#define T struct named_number
static const struct type_def named_number_type = STRUCT_TYPE(T,
	FIELD(T, name), FIELD(T, value));
#undef T

const struct type_def named_number_list_type = {
	TYPE_MAP, sizeof(struct named_number_list), .element = &named_number_type,
};

#define T struct metric_estimate
static const struct type_def metric_estimate_type = STRUCT_TYPE(T,
	FIELD_OF(T, metric, &metric_type),
	FIELD_OF(T, estimate, &estimate_type));
#undef T

#define T struct metric_samples
static const struct type_def metric_samples_type = STRUCT_TYPE(T,
	FIELD_OF(T, metric, &metric_type),
	FIELD(T, values));
#undef T

#define T struct row_timing
static const struct type_def row_timing_type = STRUCT_TYPE(T,
	FIELD(T, duration_ns, .is_present = has_duration),
	FIELD(T, window_start_ns, .is_present = has_duration),
	FIELD(T, window_end_ns, .is_present = has_duration),
	FIELD(T, iterations), FIELD(T, spent_ns));
#undef T

#define T struct row_workflow
static const struct type_def row_workflow_type = STRUCT_TYPE(T,
	FIELD(T, automatic), FIELD(T, converged), FIELD(T, finished),
	FIELD(T, precision, .flags = FIELD_OMIT_EMPTY),
	FIELD(T, budget_ns, .flags = FIELD_OMIT_EMPTY),
	FIELD(T, settle_ns, .flags = FIELD_OMIT_EMPTY),
	FIELD_OF(T, adjustments, &diagnostic_list_type),
	FIELD_OF(T, problems, &diagnostic_list_type),
	FIELD(T, cell));
#undef T

#define T struct row_latency
const struct type_def row_latency_type = STRUCT_TYPE(T,
	FIELD(T, p50_ns), FIELD(T, p99_ns), FIELD(T, p999_ns), FIELD(T, max_ns),
	FIELD(T, mean_ns), FIELD(T, jitter_ns), FIELD(T, timed_calls),
	FIELD_OF(T, histogram, &histogram_type));
#undef T

#define T struct row_per_session
const struct type_def row_per_session_type = STRUCT_TYPE(T,
	FIELD(T, ops_per_s), FIELD(T, cpu_ns), FIELD(T, p99_ns));
#undef T

#define T struct row_observed
const struct type_def row_observed_type = STRUCT_TYPE(T,
	FIELD(T, cpus_online), FIELD(T, cpus_used), FIELD(T, core_type),
	FIELD(T, smt),
	FIELD_OF(T, boost, POINTER_TYPE(&bool_type)),
	FIELD(T, power_source), FIELD(T, frequency_driver), FIELD(T, governor),
	FIELD(T, frequency_khz, .flags = FIELD_OMIT_EMPTY),
	FIELD(T, frequency_low_khz, .flags = FIELD_OMIT_EMPTY),
	FIELD(T, frequency_high_khz, .flags = FIELD_OMIT_EMPTY),
	FIELD(T, temperature_c, .flags = FIELD_OMIT_EMPTY),
	FIELD(T, power_w, .flags = FIELD_OMIT_EMPTY),
	FIELD(T, energy_nj_per_op, .flags = FIELD_OMIT_EMPTY),
	FIELD(T, energy_nj_per_byte, .flags = FIELD_OMIT_EMPTY),
	FIELD(T, background_cpus, .flags = FIELD_OMIT_EMPTY));
#undef T

#define T struct row_probes
const struct type_def row_probes_type = STRUCT_TYPE(T,
	FIELD(T, runs), FIELD(T, cpu), FIELD(T, frequency_khz), FIELD(T, contended_share),
	FIELD(T, floor), FIELD(T, low_ns), FIELD(T, high_ns));
#undef T

#define T struct row_degradation
const struct type_def row_degradation_type = STRUCT_TYPE(T,
	FIELD(T, apparent_percent), FIELD(T, absolute_percent));
#undef T

#define T struct capacity_trial
static const struct type_def capacity_trial_type = STRUCT_TYPE(T,
	FIELD(T, sessions), FIELD(T, p99_ns), FIELD(T, late_share), FIELD(T, passed));
#undef T

#define T struct row_capacity
const struct type_def row_capacity_type = STRUCT_TYPE(T,
	FIELD(T, sessions), FIELD(T, limited_by),
	FIELD_OF(T, trials, ARRAY_TYPE(&capacity_trial_type)));
#undef T

#define T struct row_sa
static const struct type_def row_sa_type = STRUCT_TYPE(T,
	FIELD(T, count), FIELD(T, ip_version), FIELD(T, replay_window), FIELD(T, transport),
	FIELD(T, esn), FIELD(T, udp_encap));
#undef T

#define T struct row_net
const struct type_def row_net_type = STRUCT_TYPE(T,
	FIELD(T, transform), FIELD(T, cpu_scope), FIELD(T, sent), FIELD(T, delivered),
	FIELD(T, lost), FIELD(T, rejected), FIELD(T, suite, .flags = FIELD_OMIT_EMPTY),
	FIELD_OF(T, sa, &row_sa_type, .is_present = has_sa),
	FIELD_OF(T, proof, &named_number_list_type, .flags = FIELD_OMIT_EMPTY));
#undef T

#define T struct row_ranking
#define RANK_FIELDS(prefix, rank) \
	NAMED_FIELD(prefix "rank", T, rank.position, &uint32_type, .is_present = is_ranked), \
	NAMED_FIELD(prefix "relative", T, rank.relative_cost, &double_type, .is_present = is_ranked), \
	NAMED_FIELD(prefix "tied", T, rank.is_tied, &bool_type, .is_present = is_ranked)
const struct type_def row_ranking_type = STRUCT_TYPE(T,
	FIELD(T, group), FIELD_OF(T, metric, &metric_type), FIELD_OF(T, cpu_metric, &metric_type),
	RANK_FIELDS("", overall), RANK_FIELDS("algorithm_", algorithm),
	FIELD(T, algorithm_best));
#undef T

#define T struct result_row
const struct type_def row_identity_type = STRUCT_TYPE(T,
	FIELD(T, algorithm),
	NAMED_FIELD("key_exchange", T, tls.key_exchange, &string_type),
	NAMED_FIELD("level", T, tls.level, &string_type),
	NAMED_FIELD("role", T, tls.role, &string_type),
	FIELD(T, operation),
	FIELD(T, size_bytes, .flags = FIELD_OMIT_EMPTY),
	FIELD(T, sessions, .flags = FIELD_OMIT_EMPTY),
	FIELD(T, depth, .flags = FIELD_OMIT_EMPTY),
	FIELD(T, conditions));

const struct type_def result_row_type = STRUCT_TYPE(T,
	FIELD(T, label), FIELD(T, algorithm), FIELD(T, requested), FIELD(T, proposal),
	FIELD(T, driver),
	FIELD(T, implementation), FIELD(T, operation),
	FIELD(T, size_bytes, .flags = FIELD_OMIT_EMPTY),
	FIELD(T, sessions, .flags = FIELD_OMIT_EMPTY),
	FIELD(T, threads, .flags = FIELD_OMIT_EMPTY),
	FIELD(T, depth, .flags = FIELD_OMIT_EMPTY),
	FIELD_OF(T, tls, &row_tls_type, .flags = FIELD_INLINE),
	FIELD(T, conditions), FIELD(T, api),
	FIELD(T, priority, .is_present = is_kernel_row),
	FIELD(T, default_driver),
	FIELD(T, may_fall_back, .is_present = is_kernel_row),
	FIELD_OF(T, may_backlog, POINTER_TYPE(&bool_type)),
	FIELD(T, key_bytes, .is_present = is_kernel_row),
	FIELD(T, tag_bytes, .is_present = is_kernel_row),
	FIELD(T, known_answer, .is_present = is_kernel_row),
	FIELD_OF(T, status, ENUM_TYPE(row_status_names), .flags = FIELD_REQUIRED),
	FIELD(T, error),
	FIELD(T, offload, .is_present = is_measured_kernel_row),
	FIELD_OF(T, metrics, MAPPING_TYPE(&metric_estimate_type), .flags = FIELD_OMIT_EMPTY),
	FIELD_OF(T, samples, MAPPING_TYPE(&metric_samples_type), .flags = FIELD_OMIT_EMPTY),
	FIELD_OF(T, latency, POINTER_TYPE(&row_latency_type)),
	FIELD(T, cycle_source, .flags = FIELD_NULLABLE, .is_present = is_timed_row),
	FIELD_OF(T, per_session, POINTER_TYPE(&row_per_session_type)),
	FIELD_OF(T, interrupts, POINTER_TYPE(&named_number_list_type)),
	FIELD_OF(T, net, POINTER_TYPE(&row_net_type)),
	FIELD_OF(T, probes, POINTER_TYPE(&row_probes_type)),
	FIELD_OF(T, observed, POINTER_TYPE(&row_observed_type)),
	FIELD_OF(T, sched, POINTER_TYPE(&row_sched_type)),
	FIELD_OF(T, capacity, POINTER_TYPE(&row_capacity_type)),
	FIELD_OF(T, ranking, POINTER_TYPE(&row_ranking_type)),
	FIELD_OF(T, timing, &row_timing_type, .is_present = is_kernel_row),
	FIELD_OF(T, workflow, &row_workflow_type, .is_present = is_kernel_row),
	FIELD_OF(T, degradation, POINTER_TYPE(&row_degradation_type)));
#undef T
/* clang-format on */
