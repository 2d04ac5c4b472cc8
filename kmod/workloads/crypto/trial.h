/* SPDX-License-Identifier: GPL-2.0-only */
/* A trial: one random message in a random layout, with the output that a reference gives for it. */
#ifndef MACBENCH_TRIAL_H
#define MACBENCH_TRIAL_H

#include "workloads/crypto/call.h"

/* What the trials of a job share. */
struct mb_trial_context {
	struct mb_job *job;
	struct rnd_state random;
	struct mb_call *reference; /* encrypts or hashes, for mb_call_run() */
	u32 largest_bytes;	   /* of a payload */
};

struct mb_trial;

/* @params->api is ahash, AEAD or skcipher. */
struct mb_trial *mb_trial_create(struct mb_trial_context *context,
				 const struct mb_transform *transform,
				 const struct mb_crypto_params *params);
void mb_trial_free(struct mb_trial *trial);

/* Draws the next message. Returns the reference's error. */
int mb_trial_randomize(struct mb_trial *trial);

/*
 * A trial has one request, or for a hash several in sequence. Each mb_trial_submit() needs an
 * mb_trial_wait(), which returns whether another request follows. They ignore a finished trial.
 */
void mb_trial_submit(struct mb_trial *trial);
bool mb_trial_wait(struct mb_trial *trial);

/* Fails the job unless the output is correct. Returns false if the driver dropped a request. */
bool mb_trial_check(struct mb_trial *trial);

#endif
