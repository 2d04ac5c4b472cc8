// SPDX-License-Identifier: GPL-2.0-or-later
/* The summary of rows that streamed a volume, in the terms of the EAX study. */
#include "cmd/summary_tables.h"

/* The rows that differ in their volume alone. */
struct series {
	struct result_row cell; /* a shallow copy of the first row, with conditions of its own */
	struct row_list rows;
};
struct series_list ARRAY_OF(struct series);

static const char *const volume_condition[] = { "volume", nullptr };

static struct series_list group_rows(const struct row_list *rows)
{
	auto_string_index keys = {};
	struct series_list list = {};

	row_list_for_each(row, rows) {
		autofree char *identity = row_format_identity(row, nullptr, volume_condition);
		autofree char *key = xasprintf("%s %s", identity, row->driver ?: "");
		struct series *series;

		if (!row_get_condition(row, "volume"))
			continue;
		series = string_index_get_item(&keys, &list, key);
		if (!series->rows.count) {
			struct result_row *cell = &series->cell;

			*cell = *row;
			cell->label = nullptr;
			value_copy(&string_map_type, &cell->conditions, &row->conditions);
			string_map_set(&cell->conditions, "volume", nullptr);
		}
		array_append(&series->rows, row);
	}
	return list;
}

/* NaN if any row lacks @metric, because a median of the other rows would be misleading. */
static double get_series_median(const struct series *series, enum metric metric)
{
	auto_array struct number_list values = {};

	row_list_for_each(row, &series->rows) {
		if (isnan(array_append(&values, row_get_median(row, metric))))
			return NAN;
	}
	return stats_get_median(values.items, values.count);
}

/* The throughput of the cipher of the EAX @series in another @mode, with equal parameters. */
static double get_mode_throughput(const struct series_list *list, const struct series *series,
				  const char *mode)
{
	const char *algorithm = series->cell.algorithm;
	autofree char *name = nullptr, *expected = nullptr;

	if (!algorithm || !starts_with(algorithm, "eax("))
		return NAN;
	name = xasprintf("%s%s", mode, strchr(algorithm, '('));
	expected = row_format_identity(&series->cell, name, nullptr);
	array_for_each(other, list) {
		autofree char *actual = row_format_identity(&other->cell, nullptr, nullptr);

		if (streq(expected, actual))
			return get_series_median(other, METRIC_BYTES_PER_S);
	}
	return NAN;
}

static void print_table(const struct series_list *list)
{
	auto_array struct row_list cells = {};
	auto_string_list varying = {};
	struct table *table = table_new();

	array_for_each(series, list)
		array_append(&cells, &series->cell);
	varying = columns_find_varying(&cells);
	array_for_each(series, list) {
		double bytes_per_s = get_series_median(series, METRIC_BYTES_PER_S);
		bool counts_instructions = streq(series->cell.cycle_source, "instructions");

		columns_start_row(&varying, table, &series->cell);
		table_set(table, "data\nsets", "%zu", series->rows.count);
		table_set_number(table, "PERF\nMB/s", bytes_per_s / 1e6);
		table_set_number(table, counts_instructions ? "instr\n/byte" : "CYCLES\n/byte",
				 get_series_median(series, METRIC_CYCLES_PER_BYTE));
		table_set_number(table, "PERF\n/ CTR's",
				 bytes_per_s / get_mode_throughput(list, series, "ctr"));
		table_set_number(table, "PERF\n/ CBC's",
				 bytes_per_s / get_mode_throughput(list, series, "cbc"));
	}
	puts("\nMedians over the data sets. Each set's TIME, PERF and CYCLES are above.");
	table_finish(table, stdout);
}

void print_volume_medians(const struct row_list *rows)
{
	auto_array struct series_list list = group_rows(rows);
	bool has_several_volumes = false;

	array_for_each(series, &list)
		has_several_volumes |= series->rows.count > 1;
	if (has_several_volumes)
		print_table(&list);
	array_for_each(series, &list) {
		string_map_free(&series->cell.conditions);
		array_free(&series->rows);
	}
}
