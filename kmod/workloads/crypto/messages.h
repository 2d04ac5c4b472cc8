/* SPDX-License-Identifier: GPL-2.0-only */
/* A session's ring of random messages, with the outputs that a reference driver gives for them. */
#ifndef MACBENCH_MESSAGES_H
#define MACBENCH_MESSAGES_H

#include "workloads/crypto/call.h"

struct mb_ring {
	struct mb_message *messages;
	u32 count;
	struct mb_pool pool;
};

/* An upper bound on the memory of a ring. */
u64 mb_ring_get_max_bytes(const struct mb_params *params);

void mb_ring_init(struct mb_ring *ring, const struct mb_params *params);
void mb_ring_destroy(struct mb_ring *ring);

/*
 * Makes the messages, for operations under @reference's key. For the key operation there are two, and the
 * second is for @other_key.
 */
int mb_ring_fill(struct mb_ring *ring, struct mb_context *context,
		 const struct mb_crypto_params *crypto,
		 const struct mb_transform *reference, const u8 *other_key);

#endif
