/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The jobs that a command line requests. */
#ifndef MACCTL_CMD_JOBS_H
#define MACCTL_CMD_JOBS_H

#include "cmd/command.h"

struct job_list;

/* --job and --preset */
extern const struct option_group source_options;

/* Fills the empty list @jobs. The operands are algorithms, and options override the job file. */
int job_list_from_arguments(struct job_list *jobs, const struct arguments *arguments);

#endif
