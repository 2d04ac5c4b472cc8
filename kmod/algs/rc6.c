// SPDX-License-Identifier: GPL-2.0-only
/* RC6-32/20 (Rivest, Robshaw, Sidney and Yin, 1998). */
#include <linux/bitops.h>

#include "bulk.h"

#define RC6_BLOCK_BYTES	16
#define RC6_ROUNDS	20
#define RC6_TABLE_WORDS	(2 * RC6_ROUNDS + 4)

static void rc6_expand_key(void *table, const u8 *key, unsigned int key_bytes)
{
	mb_rc_expand_key(table, RC6_TABLE_WORDS, key, key_bytes);
}

static __always_inline u32 compute_quadratic(u32 word)
{
	return rol32(word * (2 * word + 1), 5);
}

/* The specification rotates the four words after each round. Here their roles rotate instead. */
static __always_inline void round_forward(u32 *w, int round, const u32 *table)
{
	u32 *a = &w[round % 4], *c = &w[(round + 2) % 4];
	u32 t = compute_quadratic(w[(round + 1) % 4]), u = compute_quadratic(w[(round + 3) % 4]);

	*a = rol32(*a ^ t, u) + table[2 * round + 2];
	*c = rol32(*c ^ u, t) + table[2 * round + 3];
}

static __always_inline void round_backward(u32 *w, int round, const u32 *table)
{
	u32 *a = &w[round % 4], *c = &w[(round + 2) % 4];
	u32 t = compute_quadratic(w[(round + 1) % 4]), u = compute_quadratic(w[(round + 3) % 4]);

	*a = ror32(*a - table[2 * round + 2], u) ^ t;
	*c = ror32(*c - table[2 * round + 3], t) ^ u;
}

static __always_inline void rc6_encrypt(const void *schedule, struct block *x, int lanes)
{
	const u32 *table = schedule;

	for_unrolled(l, lanes) {
		x[l].w[1] += table[0];
		x[l].w[3] += table[1];
	}
	for_unrolled(round, RC6_ROUNDS)
		for_unrolled(l, lanes)
			round_forward(x[l].w, round, table);
	for_unrolled(l, lanes) {
		x[l].w[0] += table[RC6_TABLE_WORDS - 2];
		x[l].w[2] += table[RC6_TABLE_WORDS - 1];
	}
}

static __always_inline void rc6_decrypt(const void *schedule, struct block *x, int lanes)
{
	const u32 *table = schedule;

	for_unrolled(l, lanes) {
		x[l].w[0] -= table[RC6_TABLE_WORDS - 2];
		x[l].w[2] -= table[RC6_TABLE_WORDS - 1];
	}
	for_unrolled(round, RC6_ROUNDS)
		for_unrolled(l, lanes)
			round_backward(x[l].w, RC6_ROUNDS - 1 - round, table);
	for_unrolled(l, lanes) {
		x[l].w[1] -= table[0];
		x[l].w[3] -= table[1];
	}
}

DEFINE_BULK_OPS(rc6, RC6_BLOCK_BYTES, 2);

const struct mb_cipher mb_rc6 = {
	.name = "rc6",
	.block_bytes = RC6_BLOCK_BYTES,
	.max_key_bytes = RC_MAX_KEY_BYTES,
	.schedule_bytes = RC6_TABLE_WORDS * sizeof(u32),
	.expand_key = rc6_expand_key,
	.bulk = &rc6_bulk,
};
