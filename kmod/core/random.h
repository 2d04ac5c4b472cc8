/* SPDX-License-Identifier: GPL-2.0-only */
/* Keys and messages come from a seeded generator, so that a wrong output can be replayed. */
#ifndef MACBENCH_RANDOM_H
#define MACBENCH_RANDOM_H

#include <linux/jhash.h>
#include <linux/prandom.h>

/* Starts the sequence number @stream of @seed. Adjacent values give unrelated sequences. */
static inline void mb_random_init(struct rnd_state *random, u32 seed, u32 stream)
{
	prandom_seed_state(random, jhash_2words(seed, stream, 0));
}

static inline u32 mb_random_below(struct rnd_state *random, u32 limit)
{
	return reciprocal_scale(prandom_u32_state(random), limit);
}

#endif
