/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Jobs: maps of option name -> text, from command lines, job files and presets. */
#ifndef MACCTL_CONFIG_JOBS_H
#define MACCTL_CONFIG_JOBS_H

#include "util/strings.h"

#define MAX_CELLS 100000

struct job_list ARRAY_OF(struct string_map);

#define auto_job_list [[gnu::cleanup(job_list_free)]] struct job_list

void job_list_free(struct job_list *jobs);

/* Fills the empty list @jobs from the text of a job file. @origin names the file in errors. */
int job_list_parse(struct job_list *jobs, const char *text, const char *origin);

/* Sets @overrides in every job, and removes the options that they make obsolete. */
void job_list_override(struct job_list *jobs, const struct string_map *overrides);

/* Appends to @combinations one job for each combination of the values in each job's lists. */
int job_list_expand(const struct job_list *jobs, struct job_list *combinations);

/* The text of a built-in job file, or nullptr with the error set. */
const char *preset_get_text(const char *name);

#endif
