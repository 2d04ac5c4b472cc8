/* SPDX-License-Identifier: GPL-2.0-only */
/* A sampling profiler, which finds the functions that a driver executes. */
#ifndef MACBENCH_PROFILE_H
#define MACBENCH_PROFILE_H

#include <linux/hrtimer.h>

#include "workloads/crypto/call.h"

#define MB_PROFILE_SAMPLES 256

struct mb_profile {
	unsigned long addresses[MB_PROFILE_SAMPLES];
	u32 sample_count;
	u32 simd_sample_count; /* of samples inside a kernel_fpu_begin() section */

	struct hrtimer timer;
	struct task_struct *task;
	u32 period_ns;
};

/*
 * Repeats @call and samples the instruction pointer. It takes no samples of a driver that completes
 * asynchronously. Returns -EOPNOTSUPP if the driver used SIMD in spite of @no_simd.
 */
int mb_profile_call(struct mb_profile *profile, struct mb_call *call,
		    const struct mb_message *message, bool no_simd, struct mb_job *job);

#endif
