/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The inner loops of the modes, written once and compiled separately for each cipher.
 *
 * A round of these ciphers is one long chain of dependent instructions, which leaves most
 * execution units idle. So a cipher supplies inline functions that process several independent
 * blocks (lanes) in each round. Every count here is a constant after inlining, so that the loops
 * unroll and the blocks stay in registers.
 */
#ifndef MACBENCH_ALGS_BULK_H
#define MACBENCH_ALGS_BULK_H

#include <linux/compiler.h>
#include <linux/swab.h>

#include "cipher.h"
#include "compat.h"

#define MAX_LANES 4

/* A loop that is always unrolled. */
#define for_unrolled(i, count) _Pragma("GCC unroll 20") for (int i = 0; i < (count); i++)

/* A block as little-endian words. One of 8 bytes uses the first two. */
struct block {
	u32 w[MAX_BLOCK_BYTES / 4];
};

typedef void rounds_fn(const void *schedule, struct block *x, int lanes);

static __always_inline struct block block_load(const u8 *src, int size)
{
	struct block x = {};

	for_unrolled(i, size / 4)
		x.w[i] = get_unaligned_le32(src + 4 * i);
	return x;
}

static __always_inline void block_store(u8 *dst, struct block x, int size)
{
	for_unrolled(i, size / 4)
		put_unaligned_le32(x.w[i], dst + 4 * i);
}

static __always_inline struct block block_xor(struct block x, const u8 *src, int size)
{
	for_unrolled(i, size / 4)
		x.w[i] ^= get_unaligned_le32(src + 4 * i);
	return x;
}

/* Returns the counter's block and advances it. */
static __always_inline struct block get_next_counter(u8 *counter, int size)
{
	struct block x = block_load(counter, size);
	u64 low = get_unaligned_be64(counter + size - 8) + 1;

	put_unaligned_be64(low, counter + size - 8);
	if (size == 16 && unlikely(!low))
		put_unaligned_be64(get_unaligned_be64(counter) + 1, counter);
	return x;
}

/* One pass over lanes blocks: CTR if there is a counter, and otherwise ECB. */
static __always_inline void parallel_step(rounds_fn *rounds, int size, int lanes,
					  const void *schedule, bool ctr, u8 *counter, u8 *dst,
					  const u8 *src)
{
	struct block x[MAX_LANES];

	/* Otherwise the compiler may copy the whole schedule to the stack, ahead of the loop. */
	barrier();
	for_unrolled(i, lanes)
		x[i] = ctr ? get_next_counter(counter, size) : block_load(src + i * size, size);
	rounds(schedule, x, lanes);
	for_unrolled(i, lanes)
		block_store(dst + i * size, ctr ? block_xor(x[i], src + i * size, size) : x[i],
			    size);
}

static __always_inline void bulk_parallel(rounds_fn *rounds, int size, int lanes,
					  const void *schedule, bool ctr, u8 *counter, u8 *dst,
					  const u8 *src, unsigned int bytes)
{
	const u8 *end = src + bytes;

	for (; end - src >= lanes * size; src += lanes * size, dst += lanes * size)
		parallel_step(rounds, size, lanes, schedule, ctr, counter, dst, src);
	for (; src < end; src += size, dst += size)
		parallel_step(rounds, size, 1, schedule, ctr, counter, dst, src);
}

static __always_inline void bulk_cbc(rounds_fn *rounds, int size, const void *schedule, u8 *chain,
				     u8 *dst, const u8 *src, unsigned int bytes)
{
	struct block x = block_load(chain, size);

	for (size_t offset = 0; offset < bytes; offset += size) {
		x = block_xor(x, src + offset, size);
		rounds(schedule, &x, 1);
		if (dst)
			block_store(dst + offset, x, size);
	}
	block_store(chain, x, size);
}

static __always_inline void bulk_ctr_and_mac(rounds_fn *rounds, int size, const void *schedule,
					     u8 *counter, u8 *dst, const u8 *src, u8 *chain,
					     const u8 *mac_src, unsigned int bytes)
{
	struct block x[2] = { block_load(chain, size) };

	for (size_t offset = 0; offset < bytes; offset += size) {
		x[0] = block_xor(x[0], mac_src + offset, size);
		x[1] = get_next_counter(counter, size);
		rounds(schedule, x, 2);
		block_store(dst + offset, block_xor(x[1], src + offset, size), size);
	}
	block_store(chain, x[0], size);
}

/* Defines name_bulk from the rounds_fn name_encrypt and name_decrypt, for blocks of size bytes. */
#define DEFINE_BULK_OPS(name, size, lanes)							\
static void name##_bulk_encrypt(const void *schedule, u8 *dst, const u8 *src,			\
				unsigned int bytes)						\
{												\
	bulk_parallel(name##_encrypt, size, lanes, schedule, false, NULL, dst, src, bytes);	\
}												\
static void name##_bulk_decrypt(const void *schedule, u8 *dst, const u8 *src,			\
				unsigned int bytes)						\
{												\
	bulk_parallel(name##_decrypt, size, lanes, schedule, false, NULL, dst, src, bytes);	\
}												\
static void name##_bulk_cbc(const void *schedule, u8 *chain, u8 *dst, const u8 *src,		\
			    unsigned int bytes)							\
{												\
	bulk_cbc(name##_encrypt, size, schedule, chain, dst, src, bytes);			\
}												\
static void name##_bulk_ctr(const void *schedule, u8 *counter, u8 *dst, const u8 *src,		\
			    unsigned int bytes)							\
{												\
	bulk_parallel(name##_encrypt, size, lanes, schedule, true, counter, dst, src, bytes);	\
}												\
static void name##_bulk_ctr_and_mac(const void *schedule, u8 *counter, u8 *dst, const u8 *src,	\
				    u8 *chain, const u8 *mac_src, unsigned int bytes)		\
{												\
	bulk_ctr_and_mac(name##_encrypt, size, schedule, counter, dst, src, chain, mac_src,	\
			 bytes);								\
}												\
static const struct mb_bulk_ops name##_bulk = {							\
	.encrypt = name##_bulk_encrypt,								\
	.decrypt = name##_bulk_decrypt,								\
	.cbc = name##_bulk_cbc,									\
	.ctr = name##_bulk_ctr,									\
	.ctr_and_mac = name##_bulk_ctr_and_mac,							\
}

#endif
