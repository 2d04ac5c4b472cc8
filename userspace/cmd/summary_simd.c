// SPDX-License-Identifier: GPL-2.0-or-later
/* The summary of cells that were measured with and without SIMD: one line for several sizes. */
#include "cmd/summary_tables.h"
#include "result/simd.h"
#include "util/parse.h"

#define SIZES_PER_TABLE 3

/* The rows that differ in their size alone. */
struct series_list ARRAY_OF(struct row_list);

static char *format_size(const struct result_row *row)
{
	return xstrdup(row_get_condition(row, "size") ?: format_bytes(row->size_bytes).text);
}

static struct series_list group_rows(const struct row_list *rows)
{
	auto_string_index keys = {};
	struct series_list list = {};

	row_list_for_each(row, rows) {
		struct result_row without_size = *row;
		autofree char *identity = nullptr, *key = nullptr;
		struct row_list *series;

		without_size.size_bytes = NAN;
		identity = row_format_identity(&without_size, row->requested,
					       (const char *[]){ "size", nullptr });
		key = xasprintf("%s %s", identity, row->label ?: "");
		series = string_index_get_item(&keys, &list, key);
		array_append(series, row);
	}
	return list;
}

/* The labels if they are distinct, and otherwise the parameters in which the series differ. */
static struct string_list choose_columns(const struct series_list *list)
{
	auto_array struct row_list first_rows = {};
	auto_string_list varying = {}, labels = {};
	struct string_list columns = {};

	array_for_each(series, list) {
		array_append(&first_rows, series->items[0]);
		if (series->items[0]->label)
			string_list_add_unique(&labels, series->items[0]->label);
	}
	varying = columns_find_varying(&first_rows);
	string_list_for_each(heading, &varying) {
		if (labels.count < list->count && !text_has_item("size implementation", heading))
			string_list_add(&columns, heading);
	}
	if (!columns.count)
		string_list_add(&columns, "label");
	return columns;
}

static void set_size_cells(struct table *table, const char *size, const struct result_row *row,
			   bool in_cycles)
{
	autofree char *cost = xasprintf("%s\n%s", size, in_cycles ? "cycles" : "ns");
	autofree char *rate = xasprintf("%s\nGbit/s", size), *gain = xasprintf("%s\ngain", size);
	double simd_gain = row_get_median(row, METRIC_SIMD_GAIN);

	table_set_number(table, cost,
			 in_cycles ? row_get_median(row, METRIC_CORE_CYCLES) :
				     row_get_core_ns(row));
	if (row->status != ROW_OK)
		table_set(table, cost, "%s", row_status_names[row->status]);
	table_set_number(table, rate, 8 * row->size_bytes / row_get_core_ns(row));
	table_set_finite(table, gain, "%.1fx", simd_gain);
}

static void print_table(const struct series_list *list, const struct string_list *sizes,
			size_t first_size, bool in_cycles)
{
	auto_string_list columns = choose_columns(list);
	struct table *table = table_new();

	array_for_each(series, list) {
		columns_start_row(&columns, table, series->items[0]);
		table_set(table, "<implementation", "%s", "");
		for (size_t i = first_size; i < sizes->count && i < first_size + SIZES_PER_TABLE;
		     i++) {
			row_list_for_each(row, series) {
				autofree char *size = format_size(row);

				if (!streq(size, sizes->items[i]))
					continue;
				table_set(table, "<implementation", "%s",
					  row->implementation ?: "");
				set_size_cells(table, size, row, in_cycles);
			}
		}
	}
	table_finish(table, stdout);
	putchar('\n');
}

bool print_simd_tables(const struct row_list *all_rows)
{
	auto_array struct row_list rows = simd_fold_rows(all_rows);
	auto_array struct series_list list = {};
	auto_string_list sizes = {};
	bool in_cycles = true;

	if (rows.count == all_rows->count)
		return false;
	list = group_rows(&rows);
	row_list_for_each(row, &rows) {
		autofree char *size = format_size(row);

		string_list_add_unique(&sizes, size);
		in_cycles &=
			row->status != ROW_OK || isfinite(row_get_median(row, METRIC_CORE_CYCLES));
	}
	for (size_t i = 0; i < sizes.count; i += SIZES_PER_TABLE)
		print_table(&list, &sizes, i, in_cycles);
	puts("Cost per operation, throughput per core, and the gain of SIMD over portable code.\n"
	     "The implementation is that of the last size; --detail shows every row.");
	array_for_each(series, &list)
		array_free(series);
	return true;
}
