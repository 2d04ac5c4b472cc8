/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The speed modes of the kernel's tcrypt module, as jobs. */
#ifndef MACCTL_CONFIG_TCRYPT_H
#define MACCTL_CONFIG_TCRYPT_H

#include "config/jobs.h"

/*
 * Appends the jobs of each mode in the list @modes. If @names_algorithm, as tcrypt's alg= does,
 * the caller sets their algorithm.
 */
int tcrypt_add_jobs(struct job_list *jobs, const char *modes, bool names_algorithm);

#endif
