/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A result row: the identity and measurements of one cell. See docs/results.md.
 *
 * A row owns everything it points to. A double is NaN, and a pointer nullptr, if the value is
 * unknown or does not apply. Allocate an optional member with value_new(&row_..._type).
 */
#ifndef MACCTL_RESULT_ROW_H
#define MACCTL_RESULT_ROW_H

#include "result/metrics.h"
#include "result/sched.h"
#include "result/tls.h"
#include "stats/estimate.h"

enum row_status {
	ROW_OK,
	ROW_WRONG_OUTPUT,
	ROW_ERROR,
	ROW_HUNG,
	ROW_CPU_OFFLINE,
	ROW_TOO_SHORT,
	ROW_UNAVAILABLE,
	ROW_NO_RESOURCES,
	ROW_INTERRUPTED,
};

/* Indexed by enum row_status; ends with nullptr. */
extern const char *const row_status_names[];

struct diagnostic {
	char *code, *text;
};
struct diagnostic_list ARRAY_OF(struct diagnostic);

/* The first three are 0 for a cell that streams a volume. */
struct row_timing {
	uint64_t duration_ns, window_start_ns, window_end_ns;
	uint32_t iterations;
	uint64_t spent_ns;
};

struct row_workflow {
	bool automatic, converged, finished;
	double precision; /* this and the next two are the cell's options, for --resume */
	uint64_t budget_ns, settle_ns;
	struct diagnostic_list adjustments, problems;
	char *cell; /* identifies the cell for --resume */
};

struct metric_estimate {
	enum metric metric;
	struct estimate estimate;
};

struct metric_samples {
	enum metric metric;
	struct number_list values; /* one per iteration */
};

struct row_latency {
	double p50_ns, p99_ns, p999_ns, max_ns, mean_ns, jitter_ns;
	uint64_t timed_calls;
	struct histogram histogram;
};

/* Parallel arrays, from the last iteration. */
struct row_per_session {
	struct number_list ops_per_s, cpu_ns, p99_ns;
};

struct named_number {
	char *name;
	double value;
};
struct named_number_list ARRAY_OF(struct named_number);

struct row_observed {
	char *cpus_online, *cpus_used, *core_type;
	bool smt;
	bool *boost;
	char *power_source, *frequency_driver, *governor;
	double frequency_khz, frequency_low_khz, frequency_high_khz, temperature_c;
	double power_w, energy_nj_per_op, energy_nj_per_byte, background_cpus;
};

/* What the core probes saw over all of a row's probed runs. */
struct row_probes {
	uint32_t runs;
	int cpu; /* -1 if unknown */
	double frequency_khz, contended_share;
	double floor;		/* core cycles per NOP while the SMT sibling is idle */
	double low_ns, high_ns; /* the range of the time per operation */
};

struct row_degradation {
	double apparent_percent, absolute_percent;
};

struct capacity_trial {
	uint32_t sessions;
	double p99_ns, late_share;
	bool passed;
};
struct capacity_trial_list ARRAY_OF(struct capacity_trial);

struct row_capacity {
	uint32_t sessions;
	char *limited_by;
	struct capacity_trial_list trials;
};

/* The configuration of the SAs, as the kernel reported it. */
struct row_sa {
	uint32_t count; /* at each endpoint */
	uint32_t ip_version, replay_window;
	bool transport, esn, udp_encap;
};

struct row_net {
	char *suite; /* the algorithm as it was typed, with the options that complete it */
	char *transform, *cpu_scope;
	struct row_sa sa;
	uint64_t sent, delivered, lost, rejected;
	struct named_number_list proof; /* the protocol's own counters */
};

struct row_rank {
	uint32_t position; /* from 1; 0 if the row is not ranked */
	double relative_cost;
	bool is_tied;
};

/* See result/ranking.h. */
struct row_ranking {
	uint32_t group;
	enum metric metric, cpu_metric;
	struct row_rank overall, algorithm;
	char *algorithm_best;
};

struct result_row {
	/* Which cell it is. A tls row has only @conditions and @tls. */
	char *label, *algorithm, *requested, *proposal, *operation;
	double size_bytes;
	uint32_t sessions, depth;
	struct string_map conditions;

	/* What ran. */
	char *driver, *implementation, *api, *default_driver;
	int priority;
	uint32_t threads, key_bytes, tag_bytes;
	bool may_fall_back, known_answer, offload;
	bool *may_backlog; /* whether requests had CRYPTO_TFM_REQ_MAY_BACKLOG, if recorded */

	enum row_status status;
	char *error;

	/* The measurements. Use the functions below for @metrics and @samples. */
	char *cycle_source;
	struct ARRAY_OF(struct metric_estimate) metrics;
	struct ARRAY_OF(struct metric_samples) samples;
	struct row_latency *latency;
	struct row_per_session *per_session;
	struct named_number_list *interrupts; /* per operation, by source */
	struct row_observed *observed;
	struct row_probes *probes;
	struct row_degradation *degradation;
	struct row_capacity *capacity;
	struct row_ranking *ranking;
	struct row_sched *sched;
	struct row_net *net;
	struct row_tls tls;

	struct row_timing timing;
	struct row_workflow workflow;
};

/* Each row is allocated separately, so pointers to rows stay valid while the list grows. */
struct row_list ARRAY_OF(struct result_row *);

/* Declares @row as a pointer to each row of @list in turn. */
#define row_list_for_each(row, list)                                                          \
	for (struct result_row * row, **row##_cursor = (list)->items;                         \
	     (list)->count > (size_t)(row##_cursor - (list)->items) && (row = *row##_cursor); \
	     row##_cursor++)

extern const struct type_def result_row_type, estimate_type, diagnostic_list_type,
	named_number_list_type, row_latency_type, row_per_session_type, row_observed_type,
	row_probes_type, row_degradation_type, row_capacity_type, row_net_type, row_ranking_type;

/* Describes only those members of a struct result_row that identify its cell. */
extern const struct type_def row_identity_type;

/* An estimate with a median of NaN is written as null. */
void row_set_estimate(struct result_row *row, enum metric metric, struct estimate estimate);

/* These return NaN for a metric that @row does not have. */
struct estimate row_get_estimate(const struct result_row *row, enum metric metric);
double row_get_median(const struct result_row *row, enum metric metric);

void row_add_sample(struct result_row *row, enum metric metric, double value);
void row_remove_samples(struct result_row *row, enum metric metric);

/* Returns an empty list for a metric without samples. */
const struct number_list *row_get_samples(const struct result_row *row, enum metric metric);

/* Returns nullptr if the condition @name is not set. */
static inline const char *row_get_condition(const struct result_row *row, const char *name)
{
	return string_map_get(&row->conditions, name);
}

/* Whether the row failed because of its driver, which makes the driver's other rows suspect. */
bool row_has_driver_fault(const struct result_row *row);

/* The metric that includes all the CPU time of the row's operations. */
enum metric row_get_cpu_metric(const struct result_row *row);

/*
 * The identity of the row's cell, such as "hmac(sha256) tag size=64 sessions=4", which is equal
 * for equal cells and excludes the driver. @workload, unless nullptr, replaces the algorithm. The
 * conditions in the nullptr-terminated @ignored, which may be nullptr, are left out. The caller
 * frees the result.
 */
char *row_format_identity(const struct result_row *row, const char *workload,
			  const char *const *ignored);

/* Adds a diagnostic, or replaces the text of the one that has @code. */
void diagnostic_set(struct diagnostic_list *list, const char *code, const char *fmt, ...) PRINTF(3);

/* Returns nullptr if @list has no diagnostic with @code. */
struct diagnostic *diagnostic_find(const struct diagnostic_list *list, const char *code);
void diagnostic_remove(struct diagnostic_list *list, const char *code);

/* Returns the address of the number called @name, which is added as 0 if absent. */
double *named_number_get(struct named_number_list *list, const char *name);

#endif
