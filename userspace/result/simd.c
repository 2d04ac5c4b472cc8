// SPDX-License-Identifier: GPL-2.0-or-later
#include "result/simd.h"

/* The index of each successful --no-simd row, by the keys of format_key(). */
struct portable_index {
	struct string_index keys;
	struct ARRAY_OF(size_t) row_indices;
};

static void free_index(struct portable_index *index)
{
	string_index_free(&index->keys);
	array_free(&index->row_indices);
}

#define auto_portable_index [[gnu::cleanup(free_index)]] struct portable_index

/* --no-simd can select another driver, so rows are paired by the name that was requested. */
static char *format_key(const struct result_row *row)
{
	return row_format_identity(row, row->requested, (const char *[]){ "no_simd", nullptr });
}

static struct portable_index index_portable_rows(const struct row_list *rows)
{
	struct portable_index index = {};

	for (size_t i = 0; i < rows->count; i++) {
		const struct result_row *row = rows->items[i];
		autofree char *key = row_get_condition(row, "no_simd") ? format_key(row) : nullptr;

		if (key && row->status == ROW_OK &&
		    string_index_add(&index.keys, key) == index.row_indices.count)
			array_append(&index.row_indices, i);
	}
	return index;
}

/* Returns the index of the --no-simd row of @row's cell, or -1. */
static ptrdiff_t find_portable_row(const struct portable_index *index, const struct result_row *row)
{
	autofree char *key = nullptr;
	ptrdiff_t number;

	if (!index->row_indices.count || row->status != ROW_OK || row_get_condition(row, "no_simd"))
		return -1;
	key = format_key(row);
	number = string_index_find(&index->keys, key);
	return number < 0 ? -1 : (ptrdiff_t)index->row_indices.items[number];
}

static struct estimate get_gain(const struct result_row *row, const struct result_row *portable)
{
	struct estimate cost = row_get_estimate(row, METRIC_CORE_CYCLES);
	struct estimate portable_cost = row_get_estimate(portable, METRIC_CORE_CYCLES);

	if (isnan(cost.median) || isnan(portable_cost.median)) {
		cost = row_get_estimate(row, row_get_cpu_metric(row));
		portable_cost = row_get_estimate(portable, row_get_cpu_metric(portable));
	}
	return (struct estimate){ portable_cost.median / cost.median, portable_cost.low / cost.high,
				  cost.low > 0 ? portable_cost.high / cost.low : NAN };
}

void simd_update_gains(const struct row_list *rows)
{
	auto_portable_index index = index_portable_rows(rows);

	row_list_for_each(row, rows) {
		ptrdiff_t portable = find_portable_row(&index, row);

		if (portable >= 0)
			row_set_estimate(row, METRIC_SIMD_GAIN,
					 get_gain(row, rows->items[portable]));
	}
}

struct row_list simd_fold_rows(const struct row_list *rows)
{
	auto_portable_index index = index_portable_rows(rows);
	autofree bool *is_folded = xcalloc(rows->count, sizeof(*is_folded));
	struct row_list remaining = {};

	row_list_for_each(row, rows) {
		ptrdiff_t portable = find_portable_row(&index, row);

		if (portable >= 0 && isfinite(row_get_median(row, METRIC_SIMD_GAIN)))
			is_folded[portable] = true;
	}
	for (size_t i = 0; i < rows->count; i++) {
		if (!is_folded[i])
			array_append(&remaining, rows->items[i]);
	}
	return remaining;
}
