/* SPDX-License-Identifier: GPL-2.0-only */
/* The interface of a block cipher to the native drivers. bulk.h generates most of it. */
#ifndef MACBENCH_ALGS_CIPHER_H
#define MACBENCH_ALGS_CIPHER_H

#include <linux/types.h>

#define MAX_BLOCK_BYTES 16

/*
 * Lengths are in bytes, and whole blocks. dst may equal src, and nothing need be aligned.
 * schedule is the expanded key.
 */
struct mb_bulk_ops {
	void (*encrypt)(const void *schedule, u8 *dst, const u8 *src, unsigned int bytes);
	void (*decrypt)(const void *schedule, u8 *dst, const u8 *src, unsigned int bytes);
	/* CBC encryption that updates chain. With no dst, that is CBC-MAC. */
	void (*cbc)(const void *schedule, u8 *chain, u8 *dst, const u8 *src, unsigned int bytes);
	/* CTR that updates counter, a big-endian number as wide as the block. */
	void (*ctr)(const void *schedule, u8 *counter, u8 *dst, const u8 *src, unsigned int bytes);
	/*
	 * CTR of src beside CBC-MAC of mac_src. Block i of mac_src is read after block i - 1 of dst
	 * is written and before block i is.
	 */
	void (*ctr_and_mac)(const void *schedule, u8 *counter, u8 *dst, const u8 *src, u8 *chain,
			    const u8 *mac_src, unsigned int bytes);
};

struct mb_cipher {
	const char *name;
	unsigned int block_bytes;
	unsigned int min_key_bytes, max_key_bytes;
	unsigned int schedule_bytes;
	void (*expand_key)(void *schedule, const u8 *key, unsigned int key_bytes);
	/* Optional: adds the decryption subkeys to the schedule. */
	void (*invert_key)(void *schedule);
	const struct mb_bulk_ops *bulk;
};

extern const struct mb_cipher mb_rc5, mb_rc5_16, mb_rc6, mb_idea;

#define RC_MAX_KEY_BYTES 255

/* The key expansion that RC5 and RC6 share. */
void mb_rc_expand_key(u32 *table, unsigned int words, const u8 *key, unsigned int key_bytes);

#endif
