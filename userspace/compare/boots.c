// SPDX-License-Identifier: GPL-2.0-or-later
#include "compare/boots.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <unistd.h>

#include "compare/differences.h"

static int is_result_file(const struct dirent *entry)
{
	return !fnmatch("*.json", entry->d_name, FNM_PERIOD | FNM_CASEFOLD);
}

int boots_find_files(const char *operand, struct string_list *paths)
{
	autofree struct dirent **entries = nullptr;
	int entry_count = scandir(operand, &entries, is_result_file, alphasort);
	glob_t matches = {};

	if (entry_count >= 0) {
		for (int i = 0; i < entry_count; i++) {
			string_list_addf(paths, "%s/%s", operand, entries[i]->d_name);
			free(entries[i]);
		}
	} else if (!access(operand, F_OK) || !strpbrk(operand, "*?[")) {
		string_list_add(paths, operand);
	} else if (!glob(operand, 0, nullptr, &matches)) {
		for (size_t i = 0; i < matches.gl_pathc; i++)
			string_list_add(paths, matches.gl_pathv[i]);
		globfree(&matches);
	}
	return paths->count ? 0 : error_set(-ENOENT, "no result file matches %s", operand);
}

/* Of the probed metrics, keeps only the boots that have the lowest contention floor. */
static void add_medians(struct result_row *merged, const struct result_row *row)
{
	int floor_order = differences_compare_floors(row, merged);

	if (floor_order < 0) {
		row_remove_samples(merged, METRIC_CORE_CYCLES);
		row_remove_samples(merged, METRIC_MEAN_CORE_CYCLES);
		merged->probes->floor = row->probes->floor;
	}
	array_for_each(entry, &row->metrics) {
		if (!isnan(entry->estimate.median) &&
		    !(floor_order > 0 && metric_is_probed(entry->metric)))
			row_add_sample(merged, entry->metric, entry->estimate.median);
	}
}

static void replace_samples_with_medians(struct result_row *row)
{
	array_for_each(entry, &row->samples)
		array_free(&entry->values);
	add_medians(row, row);
}

/* A failure or interruption in any boot applies to the merged row. */
static void merge_row(struct result_row *merged, const struct result_row *row)
{
	/* too-short is not a failure, so it must not mask the status of a later boot. */
	if ((merged->status == ROW_OK || merged->status == ROW_TOO_SHORT) &&
	    row->status != ROW_OK) {
		merged->status = row->status;
		string_assign(&merged->error, row->error);
	}
	array_for_each(problem, &row->workflow.problems)
		diagnostic_set(&merged->workflow.problems, problem->code, "%s",
			       problem->text ?: "");
	add_medians(merged, row);
}

static int merge_file(struct result *merged, const char *path, const char *first_path)
{
	auto_array struct row_pair_list pairs = {};
	auto_result result = {};

	if (result_load(&result, path))
		return -EINVAL;
	pairs = match_rows(&merged->rows, &result.rows);
	if (differences_check_units(merged, &result, &pairs, true))
		return error_context(-EINVAL, "%s and %s", first_path, path);
	if (!streq(merged->environment.kernel ?: "", result.environment.kernel ?: ""))
		return error_set(-EINVAL,
				 "%s and %s are on the same side, but from different kernels",
				 first_path, path);
	array_for_each(rows, &pairs) {
		struct result_row *row = rows->old ?: result_add_row(merged);

		if (rows->old && rows->new) {
			merge_row(row, rows->new);
			continue;
		}
		if (!rows->old) {
			value_copy(&result_row_type, row, rows->new);
			replace_samples_with_medians(row);
		}
		diagnostic_set(&row->workflow.problems, "interrupted", "not in %s",
			       rows->old ? path : first_path);
	}
	return 0;
}

int boots_merge_files(const struct string_list *paths, struct result *merged)
{
	int err = result_load(merged, paths->items[0]);

	row_list_for_each(row, &merged->rows)
		replace_samples_with_medians(row);
	for (size_t i = 1; !err && i < paths->count; i++)
		err = merge_file(merged, paths->items[i], paths->items[0]);
	row_list_for_each(row, &merged->rows) {
		row->timing.iterations = paths->count;
		array_for_each(entry, &row->metrics)
			entry->estimate.median = NAN;
		array_for_each(entry, &row->samples)
			row_set_estimate(row, entry->metric,
					 stats_estimate(entry->values.items, entry->values.count));
	}
	return err;
}
