// SPDX-License-Identifier: GPL-2.0-only
/*
 * Another user of the crypto API, such as IPsec, for tests that macbench does not affect it.
 * Write "hash NAME" or "aead NAME" to the parameter allocate or hold.
 */
#include <crypto/aead.h>
#include <crypto/hash.h>
#include <linux/module.h>

#define MAX_HELD 64

struct transform {
	void *tfm;
	struct crypto_tfm *base;
};

/* The kernel serializes the parameter functions of a module. */
static struct transform held[MAX_HELD];
static unsigned int held_count;
static char driver[CRYPTO_MAX_ALG_NAME];

static int allocate_transform(struct transform *transform, const char *text)
{
	char type[8], name[CRYPTO_MAX_ALG_NAME];
	bool is_aead;

	if (sscanf(text, "%7s %127s", type, name) != 2)
		return -EINVAL;
	is_aead = !strcmp(type, "aead");
	if (is_aead)
		transform->tfm = crypto_alloc_aead(name, 0, 0);
	else
		transform->tfm = crypto_alloc_ahash(name, 0, 0);
	if (IS_ERR(transform->tfm))
		return PTR_ERR(transform->tfm);
	transform->base = is_aead ? crypto_aead_tfm(transform->tfm) :
				    crypto_ahash_tfm(transform->tfm);
	strscpy(driver, crypto_tfm_alg_driver_name(transform->base), sizeof(driver));
	return 0;
}

static int allocate_and_free(const char *text, const struct kernel_param *param)
{
	struct transform transform;
	int err = allocate_transform(&transform, text);

	if (!err)
		crypto_destroy_tfm(transform.tfm, transform.base);
	return err;
}

static int allocate_and_hold(const char *text, const struct kernel_param *param)
{
	int err = held_count < MAX_HELD ? allocate_transform(&held[held_count], text) : -ENOSPC;

	held_count += !err;
	return err;
}

static int list_unregistered(char *text, const struct kernel_param *param)
{
	unsigned int i;
	int length = 0;

	for (i = 0; i < held_count; i++) {
		if (READ_ONCE(held[i].base->__crt_alg->cra_flags) & CRYPTO_ALG_DEAD)
			length += sysfs_emit_at(text, length, "%s\n",
						crypto_tfm_alg_driver_name(held[i].base));
	}
	return length;
}

module_param_call(allocate, allocate_and_free, NULL, NULL, 0200);
MODULE_PARM_DESC(allocate, "Allocates a transform and frees it");
module_param_call(hold, allocate_and_hold, NULL, NULL, 0200);
MODULE_PARM_DESC(hold, "Allocates a transform and holds it until the module is unloaded");
module_param_string(driver, driver, sizeof(driver), 0444);
MODULE_PARM_DESC(driver, "The driver of the last transform");
module_param_call(unregistered, NULL, list_unregistered, NULL, 0444);
MODULE_PARM_DESC(unregistered, "The held drivers that have been unregistered");

static int __init testuser_load(void)
{
	return 0;
}

static void __exit testuser_unload(void)
{
	while (held_count--)
		crypto_destroy_tfm(held[held_count].tfm, held[held_count].base);
}

module_init(testuser_load);
module_exit(testuser_unload);
MODULE_DESCRIPTION("Another user of the crypto API, for macbench's tests");
MODULE_LICENSE("GPL");
