/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The progress line of a sweep. */
#ifndef MACCTL_MEASURE_SWEEP_PROGRESS_H
#define MACCTL_MEASURE_SWEEP_PROGRESS_H

#include <stdint.h>

/* Sets the current cell and draws the line. */
void sweep_progress_update(const char *algorithm, const char *operation, uint64_t start_ns,
			   uint64_t remaining_ns);

/* Draws the line again, during a long run. */
void sweep_progress_draw(void);

#endif
