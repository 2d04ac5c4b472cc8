// SPDX-License-Identifier: GPL-2.0-only
/* Registers each cipher: bare, for the kernel's templates, and in each native mode. */
#include <linux/kernel.h>
#include <linux/module.h>

#include "algs.h"
#include "native.h"

void mb_describe_driver(const struct mb_driver *driver, struct crypto_alg *base, int priority)
{
	const char *cipher = driver->cipher->name, *mode = driver->mode->name;

	if (mode) {
		snprintf(base->cra_name, CRYPTO_MAX_ALG_NAME, "%s(%s)", mode, cipher);
		snprintf(base->cra_driver_name, CRYPTO_MAX_ALG_NAME, "%s-%s-macbench", mode,
			 cipher);
	} else {
		snprintf(base->cra_name, CRYPTO_MAX_ALG_NAME, "%s", cipher);
		snprintf(base->cra_driver_name, CRYPTO_MAX_ALG_NAME, "%s-macbench", cipher);
	}
	base->cra_priority = priority;
	base->cra_ctxsize = sizeof(struct mb_key) + driver->cipher->schedule_bytes;
	base->cra_module = THIS_MODULE;
}

int mb_key_expand(struct mb_key *key, const struct mb_cipher *cipher, const u8 *raw,
		  unsigned int raw_bytes, bool decrypts)
{
	if (raw_bytes < cipher->min_key_bytes || raw_bytes > cipher->max_key_bytes)
		return -EINVAL;
	key->bulk = cipher->bulk;
	key->block_bytes = cipher->block_bytes;
	cipher->expand_key(key->schedule, raw, raw_bytes);
	if (decrypts && cipher->invert_key)
		cipher->invert_key(key->schedule);
	return 0;
}

static int single_setkey(struct crypto_tfm *tfm, const u8 *raw, unsigned int raw_bytes)
{
	const struct mb_driver *driver = container_of(tfm->__crt_alg, struct mb_driver, single);

	return mb_key_expand(crypto_tfm_ctx(tfm), driver->cipher, raw, raw_bytes, true);
}

static void single_encrypt(struct crypto_tfm *tfm, u8 *dst, const u8 *src)
{
	const struct mb_key *key = crypto_tfm_ctx(tfm);

	key->bulk->encrypt(key->schedule, dst, src, key->block_bytes);
}

static void single_decrypt(struct crypto_tfm *tfm, u8 *dst, const u8 *src)
{
	const struct mb_key *key = crypto_tfm_ctx(tfm);

	key->bulk->decrypt(key->schedule, dst, src, key->block_bytes);
}

static int register_single_cipher(struct mb_driver *driver)
{
	driver->single = (struct crypto_alg){
		.cra_flags = CRYPTO_ALG_TYPE_CIPHER,
		.cra_blocksize = driver->cipher->block_bytes,
		.cra_cipher = {
			.cia_min_keysize = driver->cipher->min_key_bytes,
			.cia_max_keysize = driver->cipher->max_key_bytes,
			.cia_setkey = single_setkey,
			.cia_encrypt = single_encrypt,
			.cia_decrypt = single_decrypt,
		},
	};
	mb_describe_driver(driver, &driver->single, PRIORITY_CIPHER);
	return crypto_register_alg(&driver->single);
}

static void unregister_single_cipher(struct mb_driver *driver)
{
	crypto_unregister_alg(&driver->single);
}

static const struct mb_mode single = {
	.add = register_single_cipher,
	.remove = unregister_single_cipher,
};

static const struct mb_cipher *const ciphers[] = { &mb_rc5, &mb_rc5_16, &mb_rc6, &mb_idea };
static const struct mb_mode *const modes[] = {
	&single, &mb_ecb, &mb_cbc, &mb_ctr, &mb_cmac, &mb_native_eax,
};

static struct mb_driver drivers[ARRAY_SIZE(ciphers) * ARRAY_SIZE(modes)];
static unsigned int registered_count;

int mb_native_register(void)
{
	for (; registered_count < ARRAY_SIZE(drivers); registered_count++) {
		struct mb_driver *driver = &drivers[registered_count];
		int err;

		driver->cipher = ciphers[registered_count / ARRAY_SIZE(modes)];
		driver->mode = modes[registered_count % ARRAY_SIZE(modes)];
		err = driver->mode->add(driver);
		if (err) {
			mb_native_unregister();
			return err;
		}
	}
	return 0;
}

void mb_native_unregister(void)
{
	while (registered_count) {
		struct mb_driver *driver = &drivers[--registered_count];

		driver->mode->remove(driver);
	}
}

/* Without the patterns, a mode's first user would get a template over the bare cipher. */
MODULE_ALIAS_CRYPTO("*-macbench");
MODULE_ALIAS_CRYPTO("rc5");
MODULE_ALIAS_CRYPTO("*(rc5)");
MODULE_ALIAS_CRYPTO("rc5_16");
MODULE_ALIAS_CRYPTO("*(rc5_16)");
MODULE_ALIAS_CRYPTO("rc6");
MODULE_ALIAS_CRYPTO("*(rc6)");
MODULE_ALIAS_CRYPTO("idea");
MODULE_ALIAS_CRYPTO("*(idea)");
