// SPDX-License-Identifier: GPL-2.0-only
/* RC5 with 32-bit words (Rivest, 1994; RFC 2040): "rc5" has 12 rounds and "rc5_16" has 16. */
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "bulk.h"

#define RC5_BLOCK_BYTES		8
#define RC5_TABLE_WORDS(rounds)	(2 * (rounds) + 2)
/* The odd numbers nearest to the fractions of e and of the golden ratio, in 32 bits. */
#define RC_P32			0xb7e15163
#define RC_Q32			0x9e3779b9

void mb_rc_expand_key(u32 *table, unsigned int words, const u8 *key, unsigned int key_bytes)
{
	unsigned int key_words = max(DIV_ROUND_UP(key_bytes, 4), 1U);
	u32 mixed[DIV_ROUND_UP(RC_MAX_KEY_BYTES, 4)];
	unsigned int i, j, steps;
	u32 a = 0, b = 0;

	memset(mixed, 0, key_words * sizeof(*mixed));
	for (i = 0; i < key_bytes; i++)
		mixed[i / 4] |= (u32)key[i] << 8 * (i % 4);
	for (i = 0; i < words; i++)
		table[i] = RC_P32 + i * RC_Q32;

	for (i = 0, j = 0, steps = 3 * max(words, key_words); steps; steps--) {
		a = rol32(table[i] + a + b, 3);
		b = rol32(mixed[j] + a + b, a + b);
		table[i] = a;
		mixed[j] = b;
		if (++i == words)
			i = 0;
		if (++j == key_words)
			j = 0;
	}
	memzero_explicit(mixed, key_words * sizeof(*mixed));
}

/* Counted in half-rounds, each of which mixes one word into the other. */
static __always_inline void rc5_forward(const u32 *table, int rounds, struct block *x, int lanes)
{
	for_unrolled(l, lanes) {
		x[l].w[0] += table[0];
		x[l].w[1] += table[1];
	}
	for_unrolled(round, rounds)
		for_unrolled(half, 2)
			for_unrolled(l, lanes) {
				u32 *w = x[l].w;

				w[half] = rol32(w[0] ^ w[1], w[!half]) +
					  table[2 * round + 2 + half];
			}
}

static __always_inline void rc5_backward(const u32 *table, int rounds, struct block *x, int lanes)
{
	for_unrolled(round, rounds)
		for_unrolled(half, 2)
			for_unrolled(l, lanes) {
				u32 *w = x[l].w;

				w[!half] -= table[2 * (rounds - round) + !half];
				w[!half] = ror32(w[!half], w[half]) ^ w[half];
			}
	for_unrolled(l, lanes) {
		x[l].w[0] -= table[0];
		x[l].w[1] -= table[1];
	}
}

#define DEFINE_RC5(id, rounds)									\
static void id##_expand_key(void *table, const u8 *key, unsigned int key_bytes)			\
{												\
	mb_rc_expand_key(table, RC5_TABLE_WORDS(rounds), key, key_bytes);			\
}												\
static __always_inline void id##_encrypt(const void *table, struct block *x, int lanes)		\
{												\
	rc5_forward(table, rounds, x, lanes);							\
}												\
static __always_inline void id##_decrypt(const void *table, struct block *x, int lanes)		\
{												\
	rc5_backward(table, rounds, x, lanes);							\
}												\
DEFINE_BULK_OPS(id, RC5_BLOCK_BYTES, 4);							\
const struct mb_cipher mb_##id = {								\
	.name = #id,										\
	.block_bytes = RC5_BLOCK_BYTES,								\
	.max_key_bytes = RC_MAX_KEY_BYTES,							\
	.schedule_bytes = RC5_TABLE_WORDS(rounds) * sizeof(u32),				\
	.expand_key = id##_expand_key,								\
	.bulk = &id##_bulk,									\
}

DEFINE_RC5(rc5, 12);
DEFINE_RC5(rc5_16, 16);
