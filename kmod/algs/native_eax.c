// SPDX-License-Identifier: GPL-2.0-only
/* EAX for this module's ciphers, in one pass: a CTR block overlaps a CMAC block's latency. */
#include <linux/scatterlist.h>
#include <linux/string.h>

#include "eax.h"
#include "native.h"

struct pass {
	const struct mb_key *key;
	struct mb_cmac_state mac;
	u8 counter[MAX_BLOCK_BYTES];
	u8 tag[MAX_BLOCK_BYTES];
};

static void omac_start(struct pass *pass, enum eax_tweak tweak, unsigned int bytes)
{
	const struct mb_key *key = pass->key;

	memset(&pass->mac, 0, sizeof(pass->mac));
	if (bytes) {
		memcpy(pass->mac.chain, key->eax_chain[tweak], MAX_BLOCK_BYTES);
	} else {
		/* The tweak is then the last block, which takes a mask. */
		pass->mac.pending[key->block_bytes - 1] = tweak;
		pass->mac.pending_bytes = key->block_bytes;
	}
}

/* XORs the final OMAC into the tag. */
static void omac_finish(struct pass *pass)
{
	u8 omac[MAX_BLOCK_BYTES] = {};

	mb_cmac_final(pass->key, &pass->mac, omac);
	crypto_xor(pass->tag, omac, MAX_BLOCK_BYTES);
	memzero_explicit(omac, sizeof(omac));
}

static void absorb_nonce(struct pass *pass, const u8 *nonce)
{
	omac_start(pass, EAX_NONCE, pass->key->block_bytes);
	mb_cmac_update(pass->key, &pass->mac, nonce, pass->key->block_bytes);
	omac_finish(pass);
	memcpy(pass->counter, pass->tag, MAX_BLOCK_BYTES);
}

static void absorb_header(struct pass *pass, struct scatterlist *src, unsigned int bytes)
{
	struct sg_mapping_iter iter;

	omac_start(pass, EAX_HEADER, bytes);
	if (bytes) {
		sg_miter_start(&iter, src, sg_nents(src), SG_MITER_FROM_SG | SG_MITER_ATOMIC);
		while (bytes && sg_miter_next(&iter)) {
			unsigned int chunk_bytes = min_t(size_t, bytes, iter.length);

			mb_cmac_update(pass->key, &pass->mac, iter.addr, chunk_bytes);
			bytes -= chunk_bytes;
		}
		sg_miter_stop(&iter);
	}
	omac_finish(pass);
}

/* Whole blocks that do not include the message's last. */
static void crypt_blocks(struct pass *pass, u8 *dst, const u8 *src, unsigned int bytes,
			 bool encrypt)
{
	const struct mb_bulk_ops *bulk = pass->key->bulk;
	const void *schedule = pass->key->schedule;
	unsigned int block = pass->key->block_bytes;
	u8 *chain = pass->mac.chain;

	if (!encrypt) {
		bulk->ctr_and_mac(schedule, pass->counter, dst, src, chain, src, bytes);
		return;
	}
	/* The MAC needs ciphertext, so it runs one block behind. */
	bulk->ctr(schedule, pass->counter, dst, src, block);
	bulk->ctr_and_mac(schedule, pass->counter, dst + block, src + block, chain, dst,
			  bytes - block);
	bulk->cbc(schedule, chain, NULL, dst + bytes - block, block);
}

static void crypt_last(struct pass *pass, u8 *dst, const u8 *src, unsigned int bytes, bool encrypt)
{
	if (!encrypt)
		mb_cmac_update(pass->key, &pass->mac, src, bytes);
	mb_ctr_last(pass->key, pass->counter, dst, src, bytes);
	if (encrypt)
		mb_cmac_update(pass->key, &pass->mac, dst, bytes);
}

static int crypt_message(struct pass *pass, struct aead_request *req, bool encrypt)
{
	struct skcipher_walk walk;
	int err = encrypt ? skcipher_walk_aead_encrypt(&walk, req, false) :
			    skcipher_walk_aead_decrypt(&walk, req, false);

	omac_start(pass, EAX_CIPHERTEXT, walk.total);
	while (walk.nbytes) {
		bool is_last = walk.nbytes == walk.total;
		unsigned int whole = round_down(walk.nbytes - is_last, pass->key->block_bytes);
		const u8 *src = walk.src.virt.addr;
		u8 *dst = walk.dst.virt.addr;

		if (whole)
			crypt_blocks(pass, dst, src, whole, encrypt);
		if (is_last)
			crypt_last(pass, dst + whole, src + whole, walk.nbytes - whole, encrypt);
		err = skcipher_walk_done(&walk, is_last ? 0 : walk.nbytes - whole);
	}
	omac_finish(pass);
	return err;
}

static int eax_crypt(struct aead_request *req, bool encrypt)
{
	struct pass pass = { .key = crypto_aead_ctx(crypto_aead_reqtfm(req)) };
	int err;

	absorb_nonce(&pass, req->iv);
	absorb_header(&pass, req->src, req->assoclen);
	err = crypt_message(&pass, req, encrypt);
	if (!err && encrypt)
		mb_eax_put_tag(req, pass.tag);
	else if (!err)
		err = mb_eax_check_tag(req, pass.tag);
	memzero_explicit(&pass, sizeof(pass));
	return err;
}

static int eax_encrypt(struct aead_request *req)
{
	return eax_crypt(req, true);
}

static int eax_decrypt(struct aead_request *req)
{
	return eax_crypt(req, false);
}

static int eax_setkey(struct crypto_aead *tfm, const u8 *raw, unsigned int raw_bytes)
{
	const struct mb_driver *driver = container_of(crypto_aead_alg(tfm), struct mb_driver, aead);
	struct mb_key *key = crypto_aead_ctx(tfm);
	int err = mb_cmac_expand(key, driver->cipher, raw, raw_bytes);

	if (err)
		return err;
	memset(key->eax_chain, 0, sizeof(key->eax_chain));
	for (int tweak = 0; tweak < EAX_TWEAKS; tweak++) {
		u8 *chain = key->eax_chain[tweak];

		chain[key->block_bytes - 1] = tweak;
		key->bulk->encrypt(key->schedule, chain, chain, key->block_bytes);
	}
	return 0;
}

static int register_eax(struct mb_driver *driver)
{
	struct aead_alg *alg = &driver->aead;

	alg->setkey = eax_setkey;
	alg->encrypt = eax_encrypt;
	alg->decrypt = eax_decrypt;
	alg->ivsize = driver->cipher->block_bytes;
	alg->maxauthsize = driver->cipher->block_bytes;
	alg->chunksize = driver->cipher->block_bytes;
	alg->base.cra_blocksize = 1;
	mb_describe_driver(driver, &alg->base, PRIORITY_EAX);
	return crypto_register_aead(alg);
}

static void unregister_eax(struct mb_driver *driver)
{
	crypto_unregister_aead(&driver->aead);
}

const struct mb_mode mb_native_eax = {
	.name = "eax",
	.add = register_eax,
	.remove = unregister_eax,
};
