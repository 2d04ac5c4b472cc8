/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The step for operations that finish synchronously. Reading the clock twice costs as much as a
 * short MAC, so a step times one call and then runs a batch of untimed calls. Waits for the CPU are
 * not sampled: each is charged in full to one call.
 */
#ifndef MACBENCH_BATCH_H
#define MACBENCH_BATCH_H

#include "engine/queue.h"

struct mb_batch {
	u32 size; /* untimed calls in the next step */
	u32 timer_overhead_ns;
	u64 max_step_ns;
};

void mb_batch_init(struct mb_batch *batch, const struct mb_params *params, u32 timer_overhead_ps);

/* Runs one step of @session, and sets *@ops to the number of operations that finished. */
int mb_batch_step(struct mb_batch *batch, struct mb_session *session, u32 *ops);

#endif
