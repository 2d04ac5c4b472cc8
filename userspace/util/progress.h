/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The progress line, drawn only when stderr is a terminal. */
#ifndef MACCTL_UTIL_PROGRESS_H
#define MACCTL_UTIL_PROGRESS_H

#include "util/base.h"

/* The time remaining is estimated from the finished @fraction of the work. */
void progress_show(double fraction, const char *fmt, ...) PRINTF(2);
void progress_clear(void);

#endif
