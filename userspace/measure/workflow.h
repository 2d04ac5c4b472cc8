/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Advances a cell: capacity search, warm-up detection, then iterations until it stops. */
#ifndef MACCTL_MEASURE_WORKFLOW_H
#define MACCTL_MEASURE_WORKFLOW_H

#include "measure/measurement.h"

/* Runs the next iteration of an unfinished cell. A negative errno ends the sweep. */
int workflow_step(struct measurement *m);

#endif
