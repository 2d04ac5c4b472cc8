/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Continues a sweep from the rows of an earlier result. */
#ifndef MACCTL_MEASURE_RESUME_H
#define MACCTL_MEASURE_RESUME_H

#include "measure/measurement.h"
#include "result/environment.h"

/* Fails unless both environments are the same kernel on the same machine. */
int resume_check_environment(const struct environment *saved, const struct environment *current);

/*
 * Continues @m from @saved, an earlier row of the same cell. Leaves @m as it is, to be measured
 * again, if the row failed, is inconsistent, or stopped earlier than the cell's options allow.
 */
void resume_measurement(struct measurement *m, const struct result_row *saved);

#endif
