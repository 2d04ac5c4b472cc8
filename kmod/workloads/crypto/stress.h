/* SPDX-License-Identifier: GPL-2.0-only */
/* A job that compares a driver with a reference on one round of random, concurrent requests. */
#ifndef MACBENCH_STRESS_H
#define MACBENCH_STRESS_H

#include <net/genetlink.h>

#include "core/job.h"

struct mb_job *mb_stress_create(struct genl_info *info);

#endif
