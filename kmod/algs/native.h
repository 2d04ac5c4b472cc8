/* SPDX-License-Identifier: GPL-2.0-only */
/* Native drivers: each cipher of this module in each mode, on the loops of bulk.h. */
#ifndef MACBENCH_ALGS_NATIVE_H
#define MACBENCH_ALGS_NATIVE_H

#include <crypto/internal/aead.h>
#include <crypto/internal/hash.h>
#include <crypto/internal/skcipher.h>

#include "cipher.h"

/*
 * Far below the 100 of a kernel's generic drivers. A template takes the priority of its parts,
 * so each of these outranks the template that could be built from the one before.
 */
enum { PRIORITY_CIPHER = 1, PRIORITY_MODE, PRIORITY_EAX };

struct mb_driver {
	const struct mb_cipher *cipher;
	const struct mb_mode *mode;
	union {
		struct crypto_alg single;
		struct skcipher_alg skcipher;
		struct shash_alg shash;
		struct aead_alg aead;
	};
};

struct mb_mode {
	const char *name;		/* NULL for the bare cipher */
	int (*add)(struct mb_driver *driver);
	void (*remove)(struct mb_driver *driver);
};

extern const struct mb_mode mb_ecb, mb_cbc, mb_ctr, mb_cmac, mb_native_eax;

/* The context of every native transform. The kernel wipes it when the transform is freed. */
struct mb_key {
	const struct mb_bulk_ops *bulk;
	unsigned int block_bytes;
	u8 whole_mask[MAX_BLOCK_BYTES];		/* CMAC: for a last block that is whole */
	u8 padded_mask[MAX_BLOCK_BYTES];	/* CMAC: for one that needs padding */
	u8 eax_chain[3][MAX_BLOCK_BYTES];	/* EAX: the CMAC chain after each tweak block */
	u64 schedule[];
};

/* Fills in the fields of base that all native drivers share. */
void mb_describe_driver(const struct mb_driver *driver, struct crypto_alg *base, int priority);

int mb_key_expand(struct mb_key *key, const struct mb_cipher *cipher, const u8 *raw,
		  unsigned int raw_bytes, bool decrypts);

/* CTR over the end of a message: at most one block. */
void mb_ctr_last(const struct mb_key *key, u8 *counter, u8 *dst, const u8 *src,
		 unsigned int bytes);

/* All zeroes at the start of a message. */
struct mb_cmac_state {
	u8 chain[MAX_BLOCK_BYTES];
	u8 pending[MAX_BLOCK_BYTES];	/* buffered, as it may be the last block */
	unsigned int pending_bytes;
};

/* Like mb_key_expand(), and derives the masks. */
int mb_cmac_expand(struct mb_key *key, const struct mb_cipher *cipher, const u8 *raw,
		   unsigned int raw_bytes);
void mb_cmac_update(const struct mb_key *key, struct mb_cmac_state *state, const u8 *data,
		    unsigned int bytes);
/* Wipes the state. */
void mb_cmac_final(const struct mb_key *key, struct mb_cmac_state *state, u8 *tag);

#endif
