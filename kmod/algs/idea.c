// SPDX-License-Identifier: GPL-2.0-only
/* IDEA (Lai and Massey, 1991). */
#include <linux/limits.h>

#include "bulk.h"

#define IDEA_BLOCK_BYTES	8
#define IDEA_KEY_BYTES		16
#define IDEA_ROUNDS		8
#define KEYS_PER_ROUND		6
#define SUBKEYS			(KEYS_PER_ROUND * IDEA_ROUNDS + 4)
#define MODULUS			65537
#define RECIPROCAL		(U64_MAX / MODULUS)

/* A subkey that is added is a plain word. One that multiplies is in the form of encode_factor(). */
struct idea_schedule {
	u64 encrypt[SUBKEYS];
	u64 decrypt[SUBKEYS];
};

/* The word divided by 65537, as a 64-bit fraction. In a product, the word 0 stands for 65536. */
static u64 encode_factor(u16 word)
{
	return ((u16)(word - 1) + 1) * RECIPROCAL;
}

/*
 * The product modulo 65537, with no branch on secret data. Only the low 16 bits of word count.
 *
 * Overflow drops the quotient and leaves the fraction r / 65537, where r is the remainder. Its
 * top 16 bits are r - 1, for r from 1 to 65536.
 */
static __always_inline u32 multiply_words(u32 word, u64 factor)
{
	u64 fraction = (u16)(word - 1) * factor;

	/* Otherwise the compiler folds the addition back in, where it costs two more steps. */
	OPTIMIZER_HIDE_VAR(fraction);
	return ((fraction + factor) >> 48) + 1;
}

/* By Fermat's little theorem, the inverse is the power 65535. */
static u64 invert_factor(u64 factor)
{
	u32 power = multiply_words(1, factor);

	for (int bit = 1; bit < 16; bit++)
		power = multiply_words(multiply_words(power, encode_factor(power)), factor);
	return encode_factor(power);
}

static void idea_expand_key(void *schedule, const u8 *key, unsigned int key_bytes)
{
	u64 high = get_unaligned_be64(key), low = get_unaligned_be64(key + 8);
	u64 *subkey = ((struct idea_schedule *)schedule)->encrypt;

	for (int i = 0; i < SUBKEYS; i++) {
		u16 word = (i % 8 < 4 ? high : low) >> (48 - 16 * (i % 4));
		bool added = i % KEYS_PER_ROUND == 1 || i % KEYS_PER_ROUND == 2;

		subkey[i] = added ? word : encode_factor(word);
		if (i % 8 == 7) {
			u64 carry = high >> 39;

			high = high << 25 | low >> 39;
			low = low << 25 | carry;
		}
	}
}

static void idea_invert_key(void *schedule)
{
	struct idea_schedule *keys = schedule;

	for (int round = 0; round <= IDEA_ROUNDS; round++) {
		const u64 *from = &keys->encrypt[KEYS_PER_ROUND * (IDEA_ROUNDS - round)];
		u64 *to = &keys->decrypt[KEYS_PER_ROUND * round];
		bool is_swapped = round > 0 && round < IDEA_ROUNDS;

		to[0] = invert_factor(from[0]);
		to[1] = -from[is_swapped ? 2 : 1];
		to[2] = -from[is_swapped ? 1 : 2];
		to[3] = invert_factor(from[3]);
		if (round < IDEA_ROUNDS) {
			to[4] = from[-2];
			to[5] = from[-1];
		}
	}
}

static __always_inline void mix_keys(u32 *w, const u64 *subkey)
{
	w[0] = multiply_words(w[0], subkey[0]);
	w[1] += subkey[1];
	w[2] += subkey[2];
	w[3] = multiply_words(w[3], subkey[3]);
}

/* The multiply-add structure. It leaves the middle words swapped. */
static __always_inline void mix_words(u32 *w, const u64 *subkey)
{
	u32 first = multiply_words(w[0] ^ w[2], subkey[4]);
	u32 second = multiply_words(first + (w[1] ^ w[3]), subkey[5]);
	u32 sum = first + second, old_w1 = w[1];

	w[0] ^= second;
	w[1] = w[2] ^ second;
	w[2] = old_w1 ^ sum;
	w[3] ^= sum;
}

/* In the rounds, each of a lane's four words holds 16 bits, with undefined bits above them. */
static __always_inline void idea_rounds(const u64 *subkey, struct block *x, int lanes)
{
	for_unrolled(l, lanes) {
		u32 left = swab32(x[l].w[0]), right = swab32(x[l].w[1]);

		x[l] = (struct block){ { left >> 16, left, right >> 16, right } };
	}
	/* Unrolled on a 32-bit CPU, the rounds spill over a kilobyte of products to the stack. */
#ifdef CONFIG_64BIT
#pragma GCC unroll 8
#endif
	for (int round = 0; round < IDEA_ROUNDS; round++)
		for_unrolled(l, lanes) {
			mix_keys(x[l].w, subkey + KEYS_PER_ROUND * round);
			mix_words(x[l].w, subkey + KEYS_PER_ROUND * round);
		}
	for_unrolled(l, lanes) {
		u32 w[] = { x[l].w[0], x[l].w[2], x[l].w[1], x[l].w[3] };

		mix_keys(w, subkey + KEYS_PER_ROUND * IDEA_ROUNDS);
		x[l].w[0] = swab32(w[0] << 16 | (u16)w[1]);
		x[l].w[1] = swab32(w[2] << 16 | (u16)w[3]);
	}
}

static __always_inline void idea_encrypt(const void *schedule, struct block *x, int lanes)
{
	idea_rounds(((const struct idea_schedule *)schedule)->encrypt, x, lanes);
}

static __always_inline void idea_decrypt(const void *schedule, struct block *x, int lanes)
{
	idea_rounds(((const struct idea_schedule *)schedule)->decrypt, x, lanes);
}

DEFINE_BULK_OPS(idea, IDEA_BLOCK_BYTES, 2);

const struct mb_cipher mb_idea = {
	.name = "idea",
	.block_bytes = IDEA_BLOCK_BYTES,
	.min_key_bytes = IDEA_KEY_BYTES,
	.max_key_bytes = IDEA_KEY_BYTES,
	.schedule_bytes = sizeof(struct idea_schedule),
	.expand_key = idea_expand_key,
	.invert_key = idea_invert_key,
	.bulk = &idea_bulk,
};
