/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Measures jobs: the entry point for every command that needs figures from the kernel. */
#ifndef MACCTL_MEASURE_SWEEP_H
#define MACCTL_MEASURE_SWEEP_H

#include "config/jobs.h"
#include "result/result.h"

/* Each member is optional. */
struct sweep_options {
	const struct result *resumed; /* an earlier result of the same jobs */
	const char *checkpoint_path;  /* where the rows so far are saved periodically */
	const char *timeline_path;
};

/*
 * Measures @jobs, and adds their rows and the module's part of the environment to @result.
 * @options may be nullptr. Reports its own errors. Adds no rows if no cell started; after a signal,
 * adds them as they are.
 */
enum exit_status sweep_run(const struct job_list *jobs, struct result *result,
			   const struct sweep_options *options);

#endif
