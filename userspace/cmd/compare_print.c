// SPDX-License-Identifier: GPL-2.0-or-later
#include "cmd/compare_print.h"

#include <ctype.h>

#include "cmd/commit_format.h"
#include "util/parse.h"
#include "util/table.h"
#include "util/text.h"

/* With two samples a side, an upper bound can have more digits than its column. */
static constexpr double MAX_PRINTED_BOUND_PERCENT = 99999;

struct change_text {
	char median[48], interval[96];
};

static struct short_text format_signed(double value, bool is_percent)
{
	struct short_text out;

	if (is_percent || isinf(value))
		snprintf(out.text, sizeof(out.text), "%+.1f", value);
	else
		snprintf(out.text, sizeof(out.text), "%c%.30s", value < 0 ? '-' : '+',
			 format_number(fabs(value)).text);
	return out;
}

/* Formats a percentage, or on a linear scale a difference. @change may be nullptr. */
static struct change_text format_change(const struct change *change)
{
	bool is_percent = change && !change->is_linear;
	struct change_text text = {};
	struct estimate value;

	if (!change)
		return text;
	value = is_percent ? change->percent : change->difference;
	if (is_percent && value.high > MAX_PRINTED_BOUND_PERCENT)
		value.high = INFINITY;
	snprintf(text.median, sizeof(text.median), "%s%s",
		 format_signed(value.median, is_percent).text, is_percent ? "%" : "");
	if (!isnan(value.low))
		snprintf(text.interval, sizeof(text.interval), "%s to %s%s",
			 format_signed(value.low, is_percent).text,
			 format_signed(value.high, is_percent).text, is_percent ? "%" : "");
	return text;
}

static void print_conclusions(const struct comparison *comparison, const char *prefix)
{
	bool used_intervals = false, needs_samples = false;

	array_for_each(cell, &comparison->cells) {
		used_intervals |= cell->deciding && cell->deciding->method == METHOD_INTERVALS &&
				  !cell->row->probes;
		needs_samples |= cell->deciding && cell->verdict == VERDICT_INCONCLUSIVE;
	}
	array_for_each(difference, &comparison->differences)
		text_print_line("%s%s", prefix, difference->text);
	if (used_intervals)
		printf("%sThe stored intervals were used where samples are absent or do not give the median.\n",
		       prefix);
	if (needs_samples)
		printf("%sTo decide the inconclusive cells, measure more %s or on a quieter machine.\n",
		       prefix, comparison->old.boot_count ? "boots" : "iterations");
	printf("%s%s The threshold is %g%%.\n", prefix, comparison->summary,
	       comparison->threshold_percent);
}

void print_comparison_table(const struct result *header)
{
	const struct comparison *comparison = (const struct comparison *)header;
	struct table *table = table_new();

	array_for_each(cell, &comparison->cells) {
		const struct change *change = cell->deciding;
		struct change_text text = format_change(change);

		table_add_row(table);
		table_set(table, "<cell", "%s", cell->name);
		table_set(table, "<metric", "%s", change ? metric_defs[change->metric].name : "");
		table_set(table, "old", "%s",
			  format_number(change ? change->old.median : NAN).text);
		table_set(table, "new", "%s",
			  format_number(change ? change->new.median : NAN).text);
		table_set(table, "change", "%s", text.median);
		table_set(table, "95% interval", "%s", text.interval);
		table_set(table, "<verdict", "%s%s", cell->text,
			  cell->driver_changed ? "; driver changed" : "");
	}
	table_finish(table, stdout);
	putchar('\n');
	print_conclusions(comparison, "");
}

static void print_test_case(const struct cell_verdict *cell, size_t number)
{
	bool is_skipped = cell->verdict == VERDICT_INCONCLUSIVE;
	struct change_text text = format_change(cell->deciding);
	autofree char *name = xstrdup(cell->name);

	/* A '#' in a test's name would start a directive. */
	text_replace_char(name, '#', '_');
	if (cell->deciding)
		printf("# %s %s %s\n", metric_defs[cell->deciding->metric].name, text.median,
		       text.interval);
	if (!is_skipped)
		text_print_line("# %s", cell->text);
	text_print_line("%s %zu %s%s%s", cell->regression ? "not ok" : "ok", number, name,
			is_skipped ? " # SKIP " : "", is_skipped ? cell->text : "");
}

void print_comparison_ktap(const struct comparison *comparison)
{
	const char *caveat = platform_get_caveat(comparison->header.environment.platform);

	printf("KTAP version 1\n1..%zu\n", comparison->cells.count);
	if (caveat)
		printf("# %s\n", caveat);
	for (size_t i = 0; i < comparison->cells.count; i++)
		print_test_case(&comparison->cells.items[i], i + 1);
	print_conclusions(comparison, "# ");
}

void print_comparison_commit(const struct result *header)
{
	const struct comparison *comparison = (const struct comparison *)header;
	struct commit_tables tables = {};

	array_for_each(cell, &comparison->cells) {
		const struct change *change = cell->deciding;
		struct change_text text = format_change(change);

		if (change)
			commit_add_row(&tables, cell->row, metric_defs[change->metric].name,
				       "%9s %9s %8s %18s %s",
				       format_number(change->old.median).text,
				       format_number(change->new.median).text, text.median,
				       text.interval, verdict_names[cell->verdict]);
		else
			commit_add_row(&tables, cell->row, "not compared", "%s", cell->text);
	}
	commit_print_tables(&tables, "      old       new   change       95% interval");
	array_for_each(difference, &comparison->differences)
		commit_print_line("%s", difference->text);
	if (comparison->old.boot_count)
		commit_print_line("Medians of %u old and %u new boots.", comparison->old.boot_count,
				  comparison->new.boot_count);
	commit_print_line("%s The threshold is %g%%.", comparison->summary,
			  comparison->threshold_percent);
}

/* benchstat splits a name at slashes, and reads a final "-N" as Go's number of CPUs. */
static char *format_benchmark_name(const struct result_row *row)
{
	char *name = text_replace_controls(row_format_identity(row, row->requested, nullptr));

	for (char *c = name; *c; c++) {
		if (*c == ' ')
			*c = '/';
		else if (!isascii(*c) || (*c == '-' && !c[1 + strspn(c + 1, "0123456789")]))
			*c = '_';
	}
	return name;
}

static void print_benchmark(const struct result_row *row, enum metric metric, const char *unit)
{
	struct number_list samples = change_get_valid_samples(row, metric);
	autofree char *name = format_benchmark_name(row);
	double median = row_get_median(row, metric);

	if (!samples.count)
		samples = (struct number_list){ &median, !isnan(median) };
	array_for_each(value, &samples)
		printf("BenchmarkMac/%s 1 %.9g %s\n", name, *value, unit);
}

void print_benchstat(const struct result *result, const char *side_name)
{
	text_print_line("platform: %s", result->environment.platform ?: "unknown");
	if (side_name)
		printf("result: %s\n", side_name);
	row_list_for_each(row, &result->rows) {
		if (row->status != ROW_OK)
			continue;
		print_benchmark(row, METRIC_WALL_NS, "ns/op");
		print_benchmark(row, METRIC_CPU_NS, "cpu-ns/op");
		print_benchmark(row, METRIC_ADDED_CPU_NS, "added-cpu-ns/op");
		print_benchmark(row, METRIC_ESTIMATED_CYCLES, "estimated-cycles/op");
	}
}
