// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/degradation.h"

/* The resource conditions, and the value of each on the unrestricted machine. */
static const char *const resource_names[] = {
	"freq", "boost", "smt", "park", "background", nullptr
};
static const char *const unrestricted_values[] = { "max", "on", "on", "none", "none" };

/* How many resources are explicitly unrestricted, or -1 if any is restricted. */
static int count_unrestricted(const struct result_row *row)
{
	int count = 0;

	for (size_t i = 0; resource_names[i]; i++) {
		const char *value = row_get_condition(row, resource_names[i]);

		if (value && !streq(value, unrestricted_values[i]))
			return -1;
		count += !!value;
	}
	return count;
}

/* Rows that differ only in their resource conditions get the same index. */
static size_t get_group_index(struct string_index *groups, const struct result_row *row)
{
	autofree char *identity = row_format_identity(row, nullptr, resource_names);
	autofree char *key = xasprintf("%s %s", row->driver ?: "", identity);

	return string_index_add(groups, key);
}

static double get_increase_percent(const struct result_row *row, const struct result_row *baseline,
				   enum metric metric)
{
	return 100 * (row_get_median(row, metric) / row_get_median(baseline, metric) - 1);
}

void degradation_update_rows(const struct row_list *rows)
{
	autofree const struct result_row **baselines = xcalloc(rows->count, sizeof(*baselines));
	auto_string_index groups = {};

	row_list_for_each(row, rows) {
		const struct result_row **baseline = &baselines[get_group_index(&groups, row)];

		if (row->status == ROW_OK &&
		    count_unrestricted(row) > (*baseline ? count_unrestricted(*baseline) : -1))
			*baseline = row;
	}
	row_list_for_each(row, rows) {
		const struct result_row *baseline = baselines[get_group_index(&groups, row)];

		if (!baseline || row->status != ROW_OK || count_unrestricted(row) >= 0)
			continue;
		row->degradation = row->degradation ?: value_new(&row_degradation_type);
		*row->degradation = (struct row_degradation){
			.apparent_percent = get_increase_percent(row, baseline, METRIC_WALL_NS),
			.absolute_percent = get_increase_percent(row, baseline, METRIC_CPU_NS),
		};
	}
}
