// SPDX-License-Identifier: GPL-2.0-only
/*
 * ChaCha20 on the kernel's portable block function. On current kernels the only ChaCha20 driver
 * always uses SIMD, so --no-simd needs this one.
 */
#include <crypto/chacha.h>
#include <linux/module.h>

#include "algs.h"
#include "compat.h"

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 16, 0)

static int set_chacha20_key(struct crypto_skcipher *tfm, const u8 *key, unsigned int key_bytes)
{
	u32 *words = crypto_skcipher_ctx(tfm);

	memcpy(words, key, CHACHA_KEY_SIZE);
	le32_to_cpu_array(words, CHACHA_KEY_WORDS);
	return 0;
}

static int xor_chacha20_stream(struct skcipher_request *req)
{
	u8 stream[CHACHA_BLOCK_SIZE] __aligned(sizeof(long));
	struct skcipher_walk walk;
	struct chacha_state state;
	int err = skcipher_walk_virt(&walk, req, false);

	chacha_init(&state, crypto_skcipher_ctx(crypto_skcipher_reqtfm(req)), req->iv);
	while (walk.nbytes) {
		/* Only the last step may end in a partial block. */
		unsigned int remainder =
			walk.nbytes < walk.total ? walk.nbytes % sizeof(stream) : 0;
		unsigned int bytes = walk.nbytes - remainder, offset;

		for (offset = 0; offset < bytes; offset += sizeof(stream)) {
			chacha20_block(&state, stream);
			crypto_xor_cpy(walk.dst.virt.addr + offset, walk.src.virt.addr + offset,
				       stream, min_t(unsigned int, bytes - offset, sizeof(stream)));
		}
		err = skcipher_walk_done(&walk, remainder);
	}
	return err;
}

static struct skcipher_alg chacha20_alg = {
	.base = {
		/* A private generic name, so that no user of chacha20 can get this driver. */
		.cra_name = "macbench(chacha20)",
		.cra_driver_name = "chacha20-macbench",
		.cra_priority = 1,
		.cra_blocksize = 1,
		.cra_ctxsize = CHACHA_KEY_SIZE,
		.cra_module = THIS_MODULE,
	},
	.min_keysize = CHACHA_KEY_SIZE,
	.max_keysize = CHACHA_KEY_SIZE,
	.ivsize = CHACHA_IV_SIZE,
	.chunksize = CHACHA_BLOCK_SIZE,
	.setkey = set_chacha20_key,
	.encrypt = xor_chacha20_stream,
	.decrypt = xor_chacha20_stream,
};

int mb_chacha_register(void)
{
	return crypto_register_skcipher(&chacha20_alg);
}

void mb_chacha_unregister(void)
{
	crypto_unregister_skcipher(&chacha20_alg);
}

#else /* These kernels have chacha20-generic. */

int mb_chacha_register(void)
{
	return 0;
}

void mb_chacha_unregister(void)
{
}

#endif
