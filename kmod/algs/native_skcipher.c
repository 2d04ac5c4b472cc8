// SPDX-License-Identifier: GPL-2.0-only
/* ECB, CBC and CTR (NIST SP 800-38A) for this module's ciphers. */
#include <linux/string.h>

#include "native.h"

#define CBC_BATCH_BYTES 256U

/* Processes whole blocks. */
typedef void step_fn(const struct mb_key *key, u8 *iv, u8 *dst, const u8 *src, unsigned int bytes);

static void ecb_encrypt_step(const struct mb_key *key, u8 *iv, u8 *dst, const u8 *src,
			     unsigned int bytes)
{
	key->bulk->encrypt(key->schedule, dst, src, bytes);
}

static void ecb_decrypt_step(const struct mb_key *key, u8 *iv, u8 *dst, const u8 *src,
			     unsigned int bytes)
{
	key->bulk->decrypt(key->schedule, dst, src, bytes);
}

static void cbc_encrypt_step(const struct mb_key *key, u8 *iv, u8 *dst, const u8 *src,
			     unsigned int bytes)
{
	key->bulk->cbc(key->schedule, iv, dst, src, bytes);
}

static void cbc_decrypt_step(const struct mb_key *key, u8 *iv, u8 *dst, const u8 *src,
			     unsigned int bytes)
{
	/* The IV and then the ciphertext, which decryption in place would overwrite. */
	u8 previous[MAX_BLOCK_BYTES + CBC_BATCH_BYTES];
	unsigned int block = key->block_bytes, batch;

	for (; bytes; bytes -= batch, src += batch, dst += batch) {
		batch = min(bytes, CBC_BATCH_BYTES);
		memcpy(previous, iv, block);
		memcpy(previous + block, src, batch);
		memcpy(iv, previous + batch, block);
		key->bulk->decrypt(key->schedule, dst, src, batch);
		crypto_xor(dst, previous, batch);
	}
}

static void ctr_step(const struct mb_key *key, u8 *iv, u8 *dst, const u8 *src, unsigned int bytes)
{
	key->bulk->ctr(key->schedule, iv, dst, src, bytes);
}

void mb_ctr_last(const struct mb_key *key, u8 *counter, u8 *dst, const u8 *src, unsigned int bytes)
{
	u8 stream[MAX_BLOCK_BYTES] = {};

	ctr_step(key, counter, stream, stream, key->block_bytes);
	crypto_xor_cpy(dst, src, stream, bytes);
	memzero_explicit(stream, sizeof(stream));
}

static __always_inline int walk_request(struct skcipher_request *req, step_fn *step)
{
	const struct mb_key *key = crypto_skcipher_ctx(crypto_skcipher_reqtfm(req));
	struct skcipher_walk walk;
	int err = skcipher_walk_virt(&walk, req, false);

	while (walk.nbytes) {
		unsigned int whole = round_down(walk.nbytes, key->block_bytes);
		unsigned int remainder = walk.nbytes - whole;
		const u8 *src = walk.src.virt.addr;
		u8 *dst = walk.dst.virt.addr;

		step(key, walk.iv, dst, src, whole);
		/* In the other modes, the walk itself rejects a partial last block. */
		if (step == ctr_step && remainder && walk.nbytes == walk.total) {
			mb_ctr_last(key, walk.iv, dst + whole, src + whole, remainder);
			remainder = 0;
		}
		err = skcipher_walk_done(&walk, remainder);
	}
	return err;
}

static int ecb_encrypt(struct skcipher_request *req)
{
	return walk_request(req, ecb_encrypt_step);
}

static int ecb_decrypt(struct skcipher_request *req)
{
	return walk_request(req, ecb_decrypt_step);
}

static int cbc_encrypt(struct skcipher_request *req)
{
	return walk_request(req, cbc_encrypt_step);
}

static int cbc_decrypt(struct skcipher_request *req)
{
	return walk_request(req, cbc_decrypt_step);
}

static int ctr_crypt(struct skcipher_request *req)
{
	return walk_request(req, ctr_step);
}

static int mode_setkey(struct crypto_skcipher *tfm, const u8 *raw, unsigned int raw_bytes)
{
	const struct mb_driver *driver =
		container_of(crypto_skcipher_alg(tfm), struct mb_driver, skcipher);

	return mb_key_expand(crypto_skcipher_ctx(tfm), driver->cipher, raw, raw_bytes,
			     driver->mode != &mb_ctr);
}

static int register_mode(struct mb_driver *driver, int (*encrypt)(struct skcipher_request *req),
			 int (*decrypt)(struct skcipher_request *req))
{
	const struct mb_cipher *cipher = driver->cipher;
	struct skcipher_alg *alg = &driver->skcipher;

	alg->setkey = mode_setkey;
	alg->encrypt = encrypt;
	alg->decrypt = decrypt;
	alg->min_keysize = cipher->min_key_bytes;
	alg->max_keysize = cipher->max_key_bytes;
	alg->ivsize = driver->mode == &mb_ecb ? 0 : cipher->block_bytes;
	alg->chunksize = cipher->block_bytes;
	alg->base.cra_blocksize = driver->mode == &mb_ctr ? 1 : cipher->block_bytes;
	mb_describe_driver(driver, &alg->base, PRIORITY_MODE);
	return crypto_register_skcipher(alg);
}

static int register_ecb(struct mb_driver *driver)
{
	return register_mode(driver, ecb_encrypt, ecb_decrypt);
}

static int register_cbc(struct mb_driver *driver)
{
	return register_mode(driver, cbc_encrypt, cbc_decrypt);
}

static int register_ctr(struct mb_driver *driver)
{
	return register_mode(driver, ctr_crypt, ctr_crypt);
}

static void unregister_mode(struct mb_driver *driver)
{
	crypto_unregister_skcipher(&driver->skcipher);
}

const struct mb_mode mb_ecb = { .name = "ecb", .add = register_ecb, .remove = unregister_mode };
const struct mb_mode mb_cbc = { .name = "cbc", .add = register_cbc, .remove = unregister_mode };
const struct mb_mode mb_ctr = { .name = "ctr", .add = register_ctr, .remove = unregister_mode };
