// SPDX-License-Identifier: GPL-2.0-only
/* CMAC (NIST SP 800-38B) for this module's ciphers. The chain stays in registers between blocks. */
#include <linux/string.h>

#include "compat.h"
#include "native.h"

/* Multiplication by x in the field that is as wide as the block. */
static void double_block(u8 *dst, const u8 *src, unsigned int block)
{
	u64 high = get_unaligned_be64(src), overflow = (s64)high >> 63;

	if (block == 8) {
		put_unaligned_be64(high << 1 ^ (overflow & 0x1b), dst);
	} else {
		u64 low = get_unaligned_be64(src + 8);

		put_unaligned_be64(high << 1 | low >> 63, dst);
		put_unaligned_be64(low << 1 ^ (overflow & 0x87), dst + 8);
	}
}

int mb_cmac_expand(struct mb_key *key, const struct mb_cipher *cipher, const u8 *raw,
		   unsigned int raw_bytes)
{
	int err = mb_key_expand(key, cipher, raw, raw_bytes, false);

	if (err)
		return err;
	memset(key->whole_mask, 0, sizeof(key->whole_mask));
	key->bulk->encrypt(key->schedule, key->whole_mask, key->whole_mask, key->block_bytes);
	double_block(key->whole_mask, key->whole_mask, key->block_bytes);
	double_block(key->padded_mask, key->whole_mask, key->block_bytes);
	return 0;
}

/* Block copies of a constant size are inlined, while others are a call or a slow string move. */
static void copy_partial_block(u8 *dst, const u8 *src, unsigned int bytes)
{
	if (bytes == 16)
		memcpy(dst, src, 16);
	else if (bytes == 8)
		memcpy(dst, src, 8);
	else
		memcpy(dst, src, bytes);
}

void mb_cmac_update(const struct mb_key *key, struct mb_cmac_state *state, const u8 *data,
		    unsigned int bytes)
{
	unsigned int block = key->block_bytes, chunk_bytes;

	if (state->pending_bytes) {
		chunk_bytes = min(bytes, block - state->pending_bytes);
		memcpy(state->pending + state->pending_bytes, data, chunk_bytes);
		state->pending_bytes += chunk_bytes;
		data += chunk_bytes;
		bytes -= chunk_bytes;
	}
	if (!bytes)
		return;
	if (state->pending_bytes)
		key->bulk->cbc(key->schedule, state->chain, NULL, state->pending, block);

	chunk_bytes = round_down(bytes - 1, block);
	state->pending_bytes = bytes - chunk_bytes;
	memset(state->pending, 0, sizeof(state->pending));
	copy_partial_block(state->pending, data + chunk_bytes, state->pending_bytes);
	if (chunk_bytes)
		key->bulk->cbc(key->schedule, state->chain, NULL, data, chunk_bytes);
}

void mb_cmac_final(const struct mb_key *key, struct mb_cmac_state *state, u8 *tag)
{
	const u8 *mask = key->whole_mask;

	/* The rest of pending is zero already. */
	if (state->pending_bytes < key->block_bytes) {
		state->pending[state->pending_bytes] = 0x80;
		mask = key->padded_mask;
	}
	crypto_xor(state->pending, mask, MAX_BLOCK_BYTES);
	key->bulk->cbc(key->schedule, state->chain, tag, state->pending, key->block_bytes);
	memzero_explicit(state, sizeof(*state));
}

static int cmac_setkey(struct crypto_shash *tfm, const u8 *raw, unsigned int raw_bytes)
{
	const struct mb_driver *driver =
		container_of(crypto_shash_alg(tfm), struct mb_driver, shash);

	return mb_cmac_expand(crypto_shash_ctx(tfm), driver->cipher, raw, raw_bytes);
}

static int cmac_init(struct shash_desc *desc)
{
	memset(shash_desc_ctx(desc), 0, sizeof(struct mb_cmac_state));
	return 0;
}

static int cmac_update(struct shash_desc *desc, const u8 *data, unsigned int bytes)
{
	mb_cmac_update(crypto_shash_ctx(desc->tfm), shash_desc_ctx(desc), data, bytes);
	return 0;
}

static int cmac_final(struct shash_desc *desc, u8 *tag)
{
	mb_cmac_final(crypto_shash_ctx(desc->tfm), shash_desc_ctx(desc), tag);
	return 0;
}

static int cmac_digest(struct shash_desc *desc, const u8 *data, unsigned int bytes, u8 *tag)
{
	cmac_init(desc);
	cmac_update(desc, data, bytes);
	return cmac_final(desc, tag);
}

static int register_cmac(struct mb_driver *driver)
{
	struct shash_alg *alg = &driver->shash;

	alg->setkey = cmac_setkey;
	alg->init = cmac_init;
	alg->update = cmac_update;
	alg->final = cmac_final;
	alg->digest = cmac_digest;
	alg->descsize = sizeof(struct mb_cmac_state);
	alg->digestsize = driver->cipher->block_bytes;
	alg->base.cra_blocksize = driver->cipher->block_bytes;
	mb_describe_driver(driver, &alg->base, PRIORITY_MODE);
	return crypto_register_shash(alg);
}

static void unregister_cmac(struct mb_driver *driver)
{
	crypto_unregister_shash(&driver->shash);
}

const struct mb_mode mb_cmac = { .name = "cmac", .add = register_cmac, .remove = unregister_cmac };
