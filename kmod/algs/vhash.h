/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * VHASH, the universal hash in VMAC (draft-krovetz-vmac-01). Each 64 bits of a tag come from one
 * run of three layers: NH over each block, a polynomial over NH's results, and a last product.
 */
#ifndef MACBENCH_ALGS_VHASH_H
#define MACBENCH_ALGS_VHASH_H

#include <linux/limits.h>
#include <linux/string.h>

#include "compat.h"
#include "wide.h"

#define VHASH_BLOCK_BYTES	128U
#define VHASH_PAIR_BYTES	16
#define VHASH_MAX_RUNS		2
#define POLY_KEY_MASK		0x1fffffff1fffffffULL
/* The last layer's prime is 2^64 - 257. */
#define P64_OFFSET			257ULL
#define P64			(-P64_OFFSET)

struct vhash_key {
	/* Each further run uses the same words, at an offset of two. */
	u64 nh[VHASH_BLOCK_BYTES / 8 + 2 * (VHASH_MAX_RUNS - 1)];
	u64 poly[VHASH_MAX_RUNS][2];	/* the high word first */
	u64 last[VHASH_MAX_RUNS][2];
};

static __always_inline struct wide nh_add(struct wide sum, const u64 *key, const u8 *pair)
{
	return wide_add(sum, wide_multiply(get_unaligned_le64(pair) + key[0],
					  get_unaligned_le64(pair + 8) + key[1]));
}

/*
 * sum * key + nh modulo 2^127 - 1, left below 2^127 + 2^64. Only 126 bits of nh count.
 * The words of the key have 61 bits, so that nothing here overflows, and 2^128 is 2.
 */
static __always_inline struct wide poly_step(struct wide sum, const u64 *key, struct wide nh)
{
	u64 high = wide_get_high(sum), low = wide_get_low(sum);
	struct wide outer, middle;

	outer = wide_make(wide_get_high(nh) & (U64_MAX >> 2), wide_get_low(nh));
	outer = wide_add(outer, wide_multiply(low, key[1]));
	outer = wide_add(outer, wide_multiply(high, 2 * key[0]));
	middle = wide_add(wide_multiply(high, key[1]), wide_multiply(low, key[0]));
	middle = wide_add_u64(middle, wide_get_high(outer));
	return wide_add_u64(wide_make(wide_get_low(middle) & S64_MAX, wide_get_low(outer)),
			    wide_get_high(middle) << 1 | wide_get_low(middle) >> 63);
}

/* Adds whole blocks to one run's sum. */
static __always_inline struct wide vhash_blocks(const struct vhash_key *key, int run,
						struct wide sum, const u8 *data, unsigned int bytes)
{
	for (const u8 *end = data + bytes; data < end; data += VHASH_BLOCK_BYTES) {
		const u64 *words = key->nh + 2 * run;
		struct wide nh = wide_make(0, 0);

		/* Otherwise the compiler runs out of registers and copies the key to the stack. */
		barrier();
#pragma GCC unroll 8
		for (int i = 0; i < VHASH_BLOCK_BYTES / VHASH_PAIR_BYTES; i++)
			nh = nh_add(nh, words + 2 * i, data + VHASH_PAIR_BYTES * i);
		sum = poly_step(sum, key->poly[run], nh);
	}
	return sum;
}

/* Adds a partial last block, zero-padded to a whole pair of words. */
static __always_inline struct wide vhash_tail(const struct vhash_key *key, int run,
					      struct wide sum, const u8 *data, unsigned int bytes)
{
	const u64 *words = key->nh + 2 * run;
	struct wide nh = wide_make(0, 0);

	for (; bytes >= VHASH_PAIR_BYTES; bytes -= VHASH_PAIR_BYTES) {
		nh = nh_add(nh, words, data);
		words += 2;
		data += VHASH_PAIR_BYTES;
	}
	if (bytes) {
		u8 pair[VHASH_PAIR_BYTES] = {};

		memcpy(pair, data, bytes);
		nh = nh_add(nh, words, pair);
	}
	return poly_step(sum, key->poly[run], nh);
}

static __always_inline struct wide reduce_p127(struct wide x)
{
	x = wide_add_u64(wide_make(wide_get_high(x) & S64_MAX, wide_get_low(x)),
			 wide_get_high(x) >> 63);
	/* Adding 1 carries into the top bit if and only if x >= the prime. */
	x = wide_add_u64(x, wide_get_high(wide_add_u64(x, 1)) >> 63);
	return wide_make(wide_get_high(x) & S64_MAX, wide_get_low(x));
}

/* Congruent to x + y modulo P64, for y below P64. */
static __always_inline u64 add_p64(u64 x, u64 y)
{
	return x + y + (x + y < x ? P64_OFFSET : 0);
}

static __always_inline u64 multiply_p64(u64 x, u64 y)
{
	struct wide product = wide_multiply(x, y);
	struct wide folded = wide_add_u64(wide_multiply(wide_get_high(product), P64_OFFSET),
					  wide_get_low(product));
	u64 result = add_p64(wide_get_low(folded), wide_get_high(folded) * P64_OFFSET);

	return result - (result >= P64 ? P64 : 0);
}

/* Ends a run whose last block had tail_bytes, which is 0 if that block was whole. */
static __always_inline u64 vhash_finish(const struct vhash_key *key, int run, struct wide sum,
					unsigned int tail_bytes)
{
	struct wide x = reduce_p127(wide_add(sum, wide_make(8 * tail_bytes, 0)));
	/*
	 * Divides x by 2^64 - 2^32, which is to divide its upper three 32-bit digits by 2^32 - 1.
	 * Since 2^32 is 1 modulo that divisor, the digits' sum has the same remainder.
	 */
	u64 high = wide_get_high(x), low = wide_get_low(x);
	u64 digits = (high >> 32) + (u32)high + (low >> 32);
	u64 carries = (digits + (digits >> 32) + 1) >> 32;
	u64 quotient = high + (high >> 32) + carries;
	u64 remainder = (digits + carries) << 32 | (u32)low;

	return multiply_p64(add_p64(quotient, key->last[run][0]),
			    add_p64(remainder, key->last[run][1]));
}

#endif
