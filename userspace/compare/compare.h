/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The verdict on each cell of two results. See docs/compare.md. */
#ifndef MACCTL_COMPARE_COMPARE_H
#define MACCTL_COMPARE_COMPARE_H

#include "compare/change.h"
#include "compare/differences.h"

#define COMPARE_THRESHOLD_PERCENT 3

/* Indexed by enum verdict; ends with nullptr. */
extern const char *const verdict_names[];

struct metric_list ARRAY_OF(enum metric);

struct comparison_side {
	const char *file;
	uint32_t boot_count; /* of the files merged into @result; 0 if samples are iterations */
	struct result result;
};

struct cell_verdict {
	const struct result_row *row; /* the old row, if there is one */
	char *name, *text;
	const char *old_driver, *new_driver;
	bool driver_changed, regression;
	enum verdict verdict;
	struct change_list changes;
	const struct change *deciding; /* one of @changes, or nullptr if none was judged */
};

struct verdict_count {
	enum verdict verdict;
	uint32_t count;
};

struct comparison {
	struct result header; /* no rows; shares the strings of the new environment */

	/* The input. */
	struct comparison_side old, new;
	double threshold_percent;
	struct metric_list metrics; /* empty for the defaults of each row */

	/* The output. */
	double alpha;
	struct difference_list differences;
	struct ARRAY_OF(struct cell_verdict) cells;
	struct ARRAY_OF(struct verdict_count) counts; /* indexed by enum verdict */
	bool regression;
	char *summary;
};

/* Describes the JSON document, for writing only. */
extern const struct type_def comparison_type;

/* Computes the output from the input. Fails if the results cannot be compared. */
int comparison_judge(struct comparison *comparison);

/* Frees both the input and the output. */
void comparison_free(struct comparison *comparison);

#endif
