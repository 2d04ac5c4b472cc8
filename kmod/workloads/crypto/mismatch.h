/* SPDX-License-Identifier: GPL-2.0-only */
/* The details of a wrong output, for a job's message. See mb_job_claim_details(). */
#ifndef MACBENCH_MISMATCH_H
#define MACBENCH_MISMATCH_H

#include "workloads/crypto/call.h"

/* Appends the operation of @call, its lengths and the layout of its buffers. */
void mb_describe_call(struct mb_job *job, const struct mb_call *call, u32 message_bytes);

/*
 * Appends how @call failed for its @wrong_message. @reference has the same key, and computes the
 * expected output again, since a message holds only checksums.
 */
void mb_describe_wrong_output(struct mb_job *job, const struct mb_call *call,
			      const struct mb_transform *reference,
			      const struct mb_crypto_params *reference_params);

/* Appends that an AEAD accepted a forged tag, or rejected a valid one. */
void mb_describe_wrong_verdict(struct mb_job *job, bool is_forged);

#endif
