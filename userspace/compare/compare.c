// SPDX-License-Identifier: GPL-2.0-or-later
#include "compare/compare.h"

#include <errno.h>
#include <sys/param.h>

static constexpr double ALPHA = 0.05;

/*
 * Two runs differ by more than their iterations do, so with enough iterations any two differ
 * significantly. The tests therefore allow this fraction of the threshold for drift.
 */
static constexpr double DRIFT_SHARE = 1.0 / 3;
static constexpr double MAX_DRIFT = 0.01;

const char *const verdict_names[] = { "failed",	   "missing", "slower", "faster", "inconclusive",
				      "unchanged", "fixed",   "added",	nullptr };
static const char *const method_names[] = { "none", "counts", "intervals", "ranks", nullptr };

static bool has_linear_scale(const void *change)
{
	return ((const struct change *)change)->is_linear;
}

/* clang-format off */
static const struct type_def change_type = STRUCT_TYPE(struct change,
	FIELD_OF(struct change, metric, &metric_type),
	FIELD_OF(struct change, old, &estimate_type),
	FIELD_OF(struct change, new, &estimate_type),
	NAMED_FIELD("change_percent", struct change, percent, &estimate_type),
	FIELD_OF(struct change, difference, &estimate_type, .is_present = has_linear_scale),
	FIELD_OF(struct change, method, ENUM_TYPE(method_names)),
	FIELD(struct change, p),
	FIELD(struct change, p_adjusted));

static const struct type_def cell_type = STRUCT_TYPE(struct cell_verdict,
	FIELD(struct cell_verdict, name),
	NAMED_FIELD("cell", struct cell_verdict, row, POINTER_TYPE(&row_identity_type)),
	FIELD_OF(struct cell_verdict, old_driver, &string_type),
	FIELD_OF(struct cell_verdict, new_driver, &string_type),
	FIELD(struct cell_verdict, driver_changed),
	FIELD_OF(struct cell_verdict, deciding, POINTER_TYPE(&change_type), .flags = FIELD_INLINE),
	FIELD(struct cell_verdict, text),
	FIELD_OF(struct cell_verdict, verdict, ENUM_TYPE(verdict_names)),
	FIELD(struct cell_verdict, regression));

static const struct type_def side_type = STRUCT_TYPE(struct comparison_side,
	FIELD_OF(struct comparison_side, file, &string_type),
	FIELD(struct comparison_side, boot_count, .flags = FIELD_OMIT_EMPTY),
	NAMED_FIELD("environment", struct comparison_side, result.environment, &environment_type));

static const struct type_def count_type = STRUCT_TYPE(struct verdict_count,
	FIELD_OF(struct verdict_count, verdict, ENUM_TYPE(verdict_names)),
	FIELD(struct verdict_count, count));

static const struct type_def summary_type = STRUCT_TYPE(struct comparison,
	FIELD_OF(struct comparison, old, &side_type),
	FIELD_OF(struct comparison, new, &side_type),
	FIELD(struct comparison, threshold_percent),
	FIELD(struct comparison, alpha),
	FIELD_OF(struct comparison, differences, &difference_list_type),
	FIELD_OF(struct comparison, counts, MAPPING_TYPE(&count_type)),
	FIELD(struct comparison, regression),
	FIELD(struct comparison, summary));

const struct type_def comparison_type = STRUCT_TYPE(struct comparison,
	FIELD_OF(struct comparison, header, &result_type, .flags = FIELD_INLINE),
	{ "comparison", 0, &summary_type },
	NAMED_FIELD("changes", struct comparison, cells, ARRAY_TYPE(&cell_type)));
/* clang-format on */

static bool has_metric(const struct result_row *row, enum metric metric)
{
	return !isnan(row_get_median(row, metric));
}

static bool have_comparable_cycles(struct row_pair rows)
{
	return has_metric(rows.old, METRIC_CORE_CYCLES) &&
	       has_metric(rows.new, METRIC_CORE_CYCLES) &&
	       !differences_compare_floors(rows.old, rows.new);
}

/* Returns the fraction by which the probed clocks and contention can have changed a time. */
static double get_machine_drift(struct row_pair rows)
{
	static const struct row_probes unknown = { .frequency_khz = NAN };
	const struct row_probes *old = rows.old->probes ?: &unknown,
				*new = rows.new->probes ?: &unknown;
	double clock_ratio = old->frequency_khz / new->frequency_khz;
	double contended_share = fmax(fmax(old->contended_share, new->contended_share), 0);

	/* All the batches behind the higher of two floors were contended. */
	if (differences_compare_floors(rows.old, rows.new))
		contended_share = 1;
	/* A busy SMT sibling at most doubles the time. fmax() ignores a NaN. */
	return fmax(fmax(clock_ratio, 1 / clock_ratio), 1) * (1 + contended_share) - 1;
}

static struct test_options get_test_options(const struct comparison *comparison,
					    struct row_pair rows, enum metric metric)
{
	double drift = fmin(DRIFT_SHARE * comparison->threshold_percent / 100, MAX_DRIFT);

	if (streq(comparison->old.result.environment.platform, "icount") ||
	    streq(row_get_condition(rows.old, "meter"), "callgrind"))
		return (struct test_options){ .is_counted = true, .uses_samples = true };
	if (comparison->old.boot_count || (!rows.old->probes && !rows.new->probes))
		return (struct test_options){ drift, .uses_samples = true };
	/* The intervals of a probed row include variation that its samples do not show. */
	return (struct test_options){ metric_is_probed(metric) ? 0 :
								 drift + get_machine_drift(rows) };
}

/* Whether @metric is judged when no metric was named, provided that the old row has it. */
static bool is_default_metric(struct row_pair rows, enum metric metric)
{
	/* NOLINTNEXTLINE(*NullDereference): the caller passes a cell that has both rows */
	bool is_offload = rows.old->offload || rows.new->offload;
	double old = row_get_median(rows.old, metric), new = row_get_median(rows.new, metric);

	if (has_metric(rows.old, METRIC_ESTIMATED_CYCLES))
		return metric == METRIC_ESTIMATED_CYCLES;
	if (has_metric(rows.old, METRIC_CAPACITY_SESSIONS))
		return metric == METRIC_CAPACITY_SESSIONS;
	switch (metric) {
	case METRIC_ADDED_CPU_NS:
		/* Near 0, this difference of two measurements is within their drift. */
		return (old > 0 && new > 0) ||
		       !(fabs(new - old) < MAX_DRIFT * row_get_median(rows.old, METRIC_CPU_NS));
	case METRIC_WALL_NS:
		return is_offload || !has_metric(rows.old, METRIC_ADDED_CPU_NS);
	case METRIC_SYSTEM_NS:
		return is_offload && !isnan(new);
	default:
		return true;
	}
}

/* Of metrics with equal verdicts, the first decides. */
static const enum metric default_metrics[] = {
	METRIC_ESTIMATED_CYCLES, METRIC_CAPACITY_SESSIONS, METRIC_CORE_CYCLES,
	METRIC_MEAN_CORE_CYCLES, METRIC_ADDED_CPU_NS,	   METRIC_P99_NS,
	METRIC_CPU_NS,		 METRIC_WALL_NS,	   METRIC_SYSTEM_NS,
	METRIC_DROPPED_SHARE,
};

static void PRINTF(3)
	set_verdict(struct cell_verdict *cell, enum verdict verdict, const char *fmt, ...)
{
	cell->text = xformat_varargs(fmt);
	cell->verdict = verdict;
	cell->regression = verdict <= VERDICT_SLOWER;
}

/* Sets the verdict of a cell that lacks two complete measurements. */
static void judge_status(struct cell_verdict *cell, const struct result_row *old,
			 const struct result_row *new)
{
	const struct diagnostic *problem;

	if (!new)
		set_verdict(cell, VERDICT_MISSING, "missing from the new result");
	else if (old && old->status == ROW_UNAVAILABLE && new->status == ROW_UNAVAILABLE)
		set_verdict(cell, VERDICT_INCONCLUSIVE, "unavailable in both");
	else if (new->status != ROW_OK && new->status != ROW_TOO_SHORT)
		set_verdict(cell, VERDICT_FAILED, "failed (%s)%s%s", row_status_names[new->status],
			    new->error ? ": " : "", new->error ?: "");
	else if ((problem = diagnostic_find(&new->workflow.problems, "rejected")))
		set_verdict(cell, VERDICT_FAILED, "failed (rejected): %s", problem->text ?: "");
	else if (!old)
		set_verdict(cell, VERDICT_ADDED, "only in the new result");
	else if ((problem = diagnostic_find(&new->workflow.problems, "interrupted")))
		set_verdict(cell, VERDICT_MISSING, "missing: %s", problem->text ?: "interrupted");
	else if (old->status == ROW_TOO_SHORT || new->status == ROW_TOO_SHORT)
		set_verdict(cell, VERDICT_INCONCLUSIVE, "too-short in the %s result",
			    new->status == ROW_TOO_SHORT ? "new" : "old");
	else if (old->status != ROW_OK || diagnostic_find(&old->workflow.problems, "rejected"))
		set_verdict(cell, VERDICT_FIXED, "failed only in the old result");
	else if (match_has_unlike_sas(old, new))
		set_verdict(cell, VERDICT_INCONCLUSIVE,
			    "not comparable: the old row had one SA and no replay window; "
			    "measure with --replay-window 0 --sa shared");
}

static void test_metrics(const struct comparison *comparison, struct cell_verdict *cell,
			 struct row_pair rows)
{
	const struct metric_list *named = &comparison->metrics;
	bool has_cycles = have_comparable_cycles(rows);

	for (size_t i = 0; i < (named->count ?: ARRAY_SIZE(default_metrics)); i++) {
		enum metric metric = named->count ? named->items[i] : default_metrics[i];

		/* Missing core cycles are due to the machine's load, so they are no regression. */
		if (!has_metric(rows.old, metric) || (metric_is_probed(metric) && !has_cycles) ||
		    (!named->count && !is_default_metric(rows, metric)))
			continue;
		if (has_metric(rows.new, metric)) {
			struct change *change = array_add(&cell->changes);

			*change = change_test(rows, metric,
					      get_test_options(comparison, rows, metric));
			change->is_secondary =
				has_cycles && !named->count && metric != METRIC_CORE_CYCLES;
		} else if (!cell->text) {
			set_verdict(cell, VERDICT_MISSING, "missing: the new row has no %s",
				    metric_defs[metric].name);
		}
	}
	if (!cell->text && !cell->changes.count)
		set_verdict(cell, VERDICT_INCONCLUSIVE, "the rows have no comparable metric");
}

static void add_cell(struct comparison *comparison, struct row_pair rows)
{
	const struct result_row *row = rows.old ?: rows.new;
	autofree char *identity = row_format_identity(row, row->requested, nullptr);
	struct cell_verdict *cell = array_add(&comparison->cells);

	cell->row = row;
	cell->name = row->label ? xasprintf("%s [%s]", identity, row->label) : xstrdup(identity);
	cell->old_driver = rows.old ? rows.old->driver : nullptr;
	cell->new_driver = rows.new ? rows.new->driver : nullptr;
	cell->driver_changed =
		cell->old_driver && cell->new_driver && !streq(cell->old_driver, cell->new_driver);
	judge_status(cell, rows.old, rows.new);
	if (!cell->text)
		test_metrics(comparison, cell, rows);
}

/* Sets each p_adjusted, and returns the significance level of a single test. */
static double adjust_p_values(struct comparison *comparison)
{
	auto_array struct number_list p_values = {};
	size_t index = 0;
	double alpha;

	array_for_each(cell, &comparison->cells) {
		array_for_each(change, &cell->changes)
			array_append(&p_values, change->p);
	}
	alpha = significance_adjust(p_values.items, p_values.count, ALPHA);
	array_for_each(cell, &comparison->cells) {
		array_for_each(change, &cell->changes) {
			/* NOLINTNEXTLINE(*NullDereference): there is one value per change */
			change->p_adjusted = p_values.items[index++];
		}
	}
	return alpha;
}

/* Lower is more severe. A possible regression of one metric outranks an improvement of another. */
static int get_severity(const struct change *change, double threshold)
{
	if (change->is_secondary && change->verdict != VERDICT_SLOWER)
		return 2 * VERDICT_COUNT;
	if (change->verdict == VERDICT_INCONCLUSIVE && change_is_worse(change, threshold))
		return 2 * VERDICT_FASTER - 1;
	return 2 * (int)change->verdict;
}

static const char *describe_verdict(const struct change *change)
{
	size_t sample_count = MIN(change->old_sample.count, change->new_sample.count);

	if (change->verdict == VERDICT_UNCHANGED)
		return "no significant change";
	if (change->verdict != VERDICT_INCONCLUSIVE)
		return verdict_names[change->verdict];
	return change->method == METHOD_INTERVALS || sample_count >= STATS_MIN_SAMPLES ?
		       "too noisy to tell" :
		       "too few samples to tell";
}

static void judge_metrics(struct cell_verdict *cell, double alpha, double threshold)
{
	const struct change *deciding = nullptr;

	array_for_each(change, &cell->changes) {
		change_judge(change, alpha, threshold);
		if (!deciding ||
		    get_severity(change, threshold) < get_severity(deciding, threshold))
			deciding = change;
	}
	if (deciding && !cell->text) {
		cell->deciding = deciding;
		set_verdict(cell, deciding->verdict, "%s", describe_verdict(deciding));
	}
}

static void summarize_verdicts(struct comparison *comparison)
{
	static const char *const phrases[VERDICT_COUNT] = {
		[VERDICT_INCONCLUSIVE] = "that cannot be judged",
		[VERDICT_UNCHANGED] = "with no significant change",
	};
	uint32_t counts[VERDICT_COUNT] = {};
	const char *outcome = "No regression";
	auto_string_list parts = {};
	autofree char *text = nullptr;

	array_for_each(cell, &comparison->cells) {
		counts[cell->verdict]++;
		comparison->regression |= cell->regression;
	}
	for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
		array_append(&comparison->counts,
			     (struct verdict_count){ verdict, counts[verdict] });
		if (counts[verdict])
			string_list_addf(&parts, "%u %s", counts[verdict],
					 phrases[verdict] ?: verdict_names[verdict]);
	}
	if (comparison->regression || counts[VERDICT_INCONCLUSIVE])
		outcome = comparison->regression ? "Regression" : "Inconclusive";
	text = string_list_join(&parts, ", ");
	comparison->summary = xasprintf("%s. Of %zu cell%s: %s.", outcome, comparison->cells.count,
					comparison->cells.count == 1 ? "" : "s", text);
}

static int check_input(const struct comparison *comparison, const struct row_pair_list *pairs)
{
	const struct comparison_side *old = &comparison->old;
	bool uses_cycles = false;

	if (!old->result.rows.count)
		return error_set(-EINVAL, "%s holds no results", old->file);
	array_for_each(metric, &comparison->metrics) {
		bool is_present = false;

		row_list_for_each(row, &old->result.rows)
			is_present |= has_metric(row, *metric);
		if (!is_present)
			return error_set(-EINVAL, "no row of %s has the metric '%s'", old->file,
					 metric_defs[*metric].name);
		uses_cycles |= metric_defs[*metric].unit == UNIT_CYCLES;
	}
	return differences_check_units(&old->result, &comparison->new.result, pairs, uses_cycles);
}

int comparison_judge(struct comparison *comparison)
{
	const struct result *old = &comparison->old.result, *new = &comparison->new.result;
	auto_array struct row_pair_list pairs = match_rows(&old->rows, &new->rows);
	double alpha;

	if (check_input(comparison, &pairs))
		return -EINVAL;
	comparison->header = (struct result){ RESULT_SCHEMA, new->environment };
	comparison->alpha = ALPHA;
	comparison->differences = differences_find(old, new, &pairs);
	array_for_each(rows, &pairs)
		add_cell(comparison, *rows);
	alpha = adjust_p_values(comparison);
	array_for_each(cell, &comparison->cells)
		judge_metrics(cell, alpha, comparison->threshold_percent / 100);
	summarize_verdicts(comparison);
	return 0;
}

void comparison_free(struct comparison *comparison)
{
	array_for_each(cell, &comparison->cells) {
		free(cell->name);
		free(cell->text);
		array_free(&cell->changes);
	}
	array_free(&comparison->cells);
	array_free(&comparison->counts);
	array_free(&comparison->metrics);
	value_free(&difference_list_type, &comparison->differences);
	free(comparison->summary);
	result_free(&comparison->old.result);
	result_free(&comparison->new.result);
}
