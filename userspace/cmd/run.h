/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The part of `macctl run` that other commands share. */
#ifndef MACCTL_CMD_RUN_H
#define MACCTL_CMD_RUN_H

#include "cmd/command.h"
#include "config/jobs.h"

extern const struct option_group run_options;

/* Measures @jobs, writes the results, and returns an exit status. */
int run_jobs(const struct arguments *arguments, struct job_list *jobs);

#endif
