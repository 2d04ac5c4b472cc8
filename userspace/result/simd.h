/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The gain of SIMD code, from cells that were measured both with and without --no-simd. */
#ifndef MACCTL_RESULT_SIMD_H
#define MACCTL_RESULT_SIMD_H

#include "result/row.h"

/* Sets the metric simd_gain in each row whose cell was also measured with --no-simd. */
void simd_update_gains(const struct row_list *rows);

/* Returns @rows without the --no-simd rows behind a simd_gain. The caller frees only the array. */
struct row_list simd_fold_rows(const struct row_list *rows);

#endif
