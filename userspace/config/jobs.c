// SPDX-License-Identifier: GPL-2.0-or-later
#include "config/jobs.h"

#include <errno.h>

#include "config/cell.h"
#include "util/parse.h"

/* A list option of a job, with its values. */
struct axis {
	const char *name;
	struct string_list values;
};
struct axis_list ARRAY_OF(struct axis);

void job_list_free(struct job_list *jobs)
{
	array_for_each(job, jobs)
		string_map_free(job);
	array_free(jobs);
}

void job_list_override(struct job_list *jobs, const struct string_map *overrides)
{
	static const char *const timing_names[] = { "duration", "window", "paper-timing", "volume",
						    "settle" };
	bool is_paper_timing = false;

	/* An invalid value is reported when the cell is parsed. */
	parse_bool(string_map_get(overrides, "paper-timing") ?: "no", &is_paper_timing);
	array_for_each(job, jobs) {
		/* A job's window depends on its duration, so all of its timing is replaced. */
		if (is_paper_timing || string_map_get(overrides, "duration")) {
			for (size_t i = 0; i < ARRAY_SIZE(timing_names); i++)
				string_map_set(job, timing_names[i], nullptr);
		}
		if (is_paper_timing)
			string_map_set(job, "iterations", nullptr);
		/* An algorithm that the user names must exist. */
		if (string_map_get(overrides, "algorithm"))
			string_map_set(job, "optional", nullptr);
		string_map_update(job, overrides);
	}
}

static void free_axes(struct axis_list *axes)
{
	array_for_each(axis, axes)
		string_list_free(&axis->values);
	array_free(axes);
}

/* The algorithm varies slowest, then the operation, then the other lists in the job's order. */
static int get_nesting_level(const char *name)
{
	return streq(name, "algorithm") ? 0 : streq(name, "op") ? 1 : 2;
}

static int collect_axes(const struct string_map *job, struct axis_list *axes)
{
	for (int level = 0; level <= 2; level++) {
		array_for_each(pair, job) {
			const struct option_def *option = cell_find_option(pair->key);

			if (!option)
				return -EINVAL;
			if (!option->list || get_nesting_level(pair->key) != level)
				continue;
			array_append(axes,
				     (struct axis){ pair->key,
						    option_split_values(option, pair->value) });
			if (!axes->items[axes->count - 1].values.count)
				return error_set(-EINVAL, "%s: the list is empty", pair->key);
		}
	}
	return 0;
}

/* Assigns every value of the axes from @index on to @job, and appends a copy each time. */
static void add_combinations(struct job_list *combinations, struct string_map *job,
			     const struct axis_list *axes, size_t index)
{
	if (index == axes->count) {
		string_map_update(array_add(combinations), job);
		return;
	}
	string_list_for_each(value, &axes->items[index].values) {
		string_map_set(job, axes->items[index].name, value);
		add_combinations(combinations, job, axes, index + 1);
	}
}

int job_list_expand(const struct job_list *jobs, struct job_list *combinations)
{
	array_for_each(job, jobs) {
		[[gnu::cleanup(free_axes)]] struct axis_list axes = {};
		auto_string_map combination = {};
		double count = 1;

		if (collect_axes(job, &axes))
			return -EINVAL;
		array_for_each(axis, &axes)
			count *= (double)axis->values.count;
		if (count + (double)combinations->count > MAX_CELLS)
			return error_set(-E2BIG, "the sweep is over the limit, %d cells",
					 MAX_CELLS);
		string_map_update(&combination, job);
		add_combinations(combinations, &combination, &axes, 0);
	}
	return 0;
}
