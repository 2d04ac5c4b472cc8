/* SPDX-License-Identifier: GPL-2.0-only */
/* A job that describes an algorithm, and may apply it to the caller's input or profile it. */
#ifndef MACBENCH_QUERY_H
#define MACBENCH_QUERY_H

#include <net/genetlink.h>

#include "core/job.h"

struct mb_job *mb_query_create(struct genl_info *info);

/* The reply space that the output of @job needs: 0 unless it is a query. */
size_t mb_query_output_bytes(const struct mb_job *job);

#endif
