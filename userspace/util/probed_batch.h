/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A short batch of operations, and the two core probes that ran directly after it. */
#ifndef MACCTL_UTIL_PROBED_BATCH_H
#define MACCTL_UTIL_PROBED_BATCH_H

#include "util/array.h"

struct probed_batch {
	double ops;
	double ns;	   /* of the operations, without the timer overhead */
	double ghz;	   /* from the clock probe: core cycles per nanosecond */
	double contention; /* core cycles per NOP of the contention probe */
	bool is_preempted; /* a context switch occurred since the previous batch's probes */
	uint32_t session;  /* each has its own buffer and stack addresses */
};

/* Consecutive batches of one thread. */
struct probed_batch_list ARRAY_OF(struct probed_batch);

#endif
