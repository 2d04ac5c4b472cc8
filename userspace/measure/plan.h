/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The cells of a sweep, each checked against this kernel before anything is measured. */
#ifndef MACCTL_MEASURE_PLAN_H
#define MACCTL_MEASURE_PLAN_H

#include "config/jobs.h"
#include "measure/measurement.h"

struct plan {
	struct ARRAY_OF(struct measurement) cells;
	struct string_index cell_keys; /* a row's workflow.cell -> index in @cells */
	struct target *targets;
	struct string_map left_out; /* algorithm or driver -> why it is skipped */
};

/* @plan is all zeros. Opens the link once the jobs are valid. Sets the error on failure. */
enum exit_status plan_init(struct plan *plan, const struct job_list *jobs);
void plan_free(struct plan *plan);

#endif
