// SPDX-License-Identifier: GPL-2.0-only
#include "workloads/crypto/transform.h"

#include <crypto/algapi.h>
#include <linux/version.h>

#include "core/simd.h"
#include "workloads/crypto/proxy.h"

static const char *const api_names[] = {
	"any", "shash", "ahash", "aead", "skcipher", "lib", "lib"
};
static const char *const operation_names[] = {
	"tag", "verify", "key", "encrypt", "decrypt", "forged",
};

static int allocate_transform(struct mb_transform *transform, const char *name,
			      enum macbench_api api, u32 mask)
{
	u32 type = mask & CRYPTO_ALG_TESTED;
	void *tfm;

	if (api == MACBENCH_API_SHASH)
		tfm = crypto_alloc_shash(name, type, mask);
	else if (api == MACBENCH_API_AHASH)
		tfm = crypto_alloc_ahash(name, type, mask);
	else if (api == MACBENCH_API_AEAD)
		tfm = crypto_alloc_aead(name, type, mask);
	else
		tfm = crypto_alloc_skcipher(name, type, mask);
	/* A template fails with these for a wrong argument or a name that is not its instance's. */
	if (tfm == ERR_PTR(-EEXIST) || tfm == ERR_PTR(-EINVAL) || tfm == ERR_PTR(-ENAMETOOLONG))
		return -ENOENT;
	if (IS_ERR(tfm))
		return PTR_ERR(tfm);

	*transform = (struct mb_transform){ .api = api, .any = tfm };
	if (api == MACBENCH_API_SHASH) {
		transform->base = crypto_shash_tfm(tfm);
		transform->tag_bytes = crypto_shash_digestsize(tfm);
	} else if (api == MACBENCH_API_AHASH) {
		transform->base = crypto_ahash_tfm(tfm);
		transform->tag_bytes = crypto_ahash_digestsize(tfm);
	} else if (api == MACBENCH_API_AEAD) {
		transform->base = crypto_aead_tfm(tfm);
		transform->tag_bytes = crypto_aead_authsize(tfm);
		transform->iv_bytes = crypto_aead_ivsize(tfm);
	} else {
		transform->base = crypto_skcipher_tfm(tfm);
		transform->iv_bytes = crypto_skcipher_ivsize(tfm);
	}
	return 0;
}

/*
 * The untyped lookup loads modules. Templates such as cryptd, essiv and pcrypt build an instance
 * only for a typed one. Returns -EPROTOTYPE if @name has a type that is not measured.
 */
static int allocate_any_transform(struct mb_transform *transform, const char *name)
{
	bool exists = crypto_has_alg(name, 0, 0);
	/* With CRYPTO_ALG_TESTED, a lookup of the wrong type does not call the template. */
	u32 mask = CRYPTO_NOLOAD | (exists ? CRYPTO_ALG_TESTED : 0);
	struct mb_transform ahash;
	enum macbench_api api;
	int err = -ENOENT;

	for (api = MACBENCH_API_AHASH; api <= MACBENCH_API_SKCIPHER && err == -ENOENT; api++)
		err = allocate_transform(transform, name, api, mask);
	if (err)
		return err == -ENOENT && exists ? -EPROTOTYPE : err;
	if (crypto_tfm_alg_type(transform->base) != CRYPTO_ALG_TYPE_SHASH)
		return 0;
	ahash = *transform;
	transform->any = NULL;
	err = allocate_transform(transform, mb_transform_get_driver_name(&ahash),
				 MACBENCH_API_SHASH, 0);
	mb_transform_close(&ahash);
	return err;
}

static int report_lookup_error(struct mb_job *job, int err)
{
	if (err == -ENOENT)
		return mb_job_fail(job, MACBENCH_STATUS_NOT_FOUND,
				   "this kernel has no such algorithm or driver");
	if (err == -EPROTOTYPE)
		return mb_job_fail(job, MACBENCH_STATUS_WRONG_ALGORITHM_TYPE,
				   "the algorithm is not a hash, an AEAD or a cipher mode");
	if (err == -ELIBBAD)
		return mb_job_fail(job, MACBENCH_STATUS_WRONG_OUTPUT,
				   "the driver failed the kernel's self-test");
	return mb_job_fail(job, MACBENCH_STATUS_ERROR, "allocating a transform failed with %pe",
			   ERR_PTR(err));
}

static int allocate_lib_transform(struct mb_transform *transform, const char *name,
				  struct mb_job *job)
{
	struct mb_lib_instance *lib = mb_lib_create_instance(name, job);

	if (!lib)
		return -ECANCELED;
	*transform = (struct mb_transform){
		.api = lib->function->decrypt ? MACBENCH_API_LIB_AEAD : MACBENCH_API_LIB,
		.lib = lib,
		.base = &lib->tfm,
		.tag_bytes = lib->function->tag_bytes,
		.iv_bytes = lib->function->iv_bytes,
	};
	return 0;
}

static int set_tag_size(struct mb_transform *transform, u32 bytes)
{
	if (!mb_api_is_aead(transform->api))
		return bytes <= transform->tag_bytes ? 0 : -EINVAL;
	/* Even for the default size, since some AEADs pass it to their child only in this call. */
	transform->tag_bytes = bytes ?: transform->tag_bytes;
	if (transform->api == MACBENCH_API_LIB_AEAD)
		return mb_lib_set_tag_size(transform->lib, transform->tag_bytes);
	return crypto_aead_setauthsize(transform->aead, transform->tag_bytes);
}

int mb_transform_open(struct mb_transform *transform, const char *name,
		      const struct mb_crypto_params *params, const u8 *key, struct mb_job *job)
{
	bool needs_key;
	int err;

	*transform = (struct mb_transform){};
	if (mb_api_is_lib(params->api))
		err = allocate_lib_transform(transform, name, job);
	else if (params->api)
		err = allocate_transform(transform, name, params->api, 0);
	else
		err = allocate_any_transform(transform, name);
	if (err)
		return report_lookup_error(job, err);
	if (transform->tag_bytes > MACBENCH_MAX_TAG_SIZE ||
	    transform->iv_bytes > MACBENCH_MAX_IV_SIZE)
		return mb_job_fail(job, MACBENCH_STATUS_WRONG_ALGORITHM_TYPE,
				   "tag size %u or IV size %u is over the limit (%d, %d)",
				   transform->tag_bytes, transform->iv_bytes, MACBENCH_MAX_TAG_SIZE,
				   MACBENCH_MAX_IV_SIZE);
	if (set_tag_size(transform, params->tag_bytes))
		return mb_job_fail(job, MACBENCH_STATUS_BAD_PARAMETER,
				   "the driver does not support tag size %u", params->tag_bytes);

	needs_key = mb_transform_needs_key(transform);
	err = key ? mb_transform_set_key(transform, key, params->key_bytes) : 0;
	if (err == -EINVAL)
		return mb_job_fail(job, MACBENCH_STATUS_BAD_KEY,
				   "the driver rejects this key of %u bytes", params->key_bytes);
	if (err && !needs_key)
		return mb_job_fail(job, MACBENCH_STATUS_BAD_KEY, "the algorithm takes no key");
	if (err)
		return mb_job_fail(job, MACBENCH_STATUS_ERROR, "setting a key failed with %pe",
				   ERR_PTR(err));
	return 0;
}

void mb_transform_close(struct mb_transform *transform)
{
	if (transform->any && mb_api_is_lib(transform->api))
		mb_lib_free_instance(transform->lib);
	else if (transform->any)
		crypto_destroy_tfm(transform->any, transform->base);
	transform->any = NULL;
}

int mb_transform_check_operation(const struct mb_transform *transform,
				 const struct mb_crypto_params *params, struct mb_job *job)
{
	enum macbench_op operation = params->operation;
	bool is_hashing = operation == MACBENCH_OP_TAG || operation == MACBENCH_OP_VERIFY;
	char driver[CRYPTO_MAX_ALG_NAME];

	if (operation == MACBENCH_OP_KEY)
		return 0;
	mb_copy_public_name(driver, mb_transform_get_driver_name(transform));
	if (is_hashing != mb_api_is_hash(transform->api) ||
	    (operation == MACBENCH_OP_FORGED && !transform->tag_bytes))
		return mb_job_fail(job, MACBENCH_STATUS_WRONG_ALGORITHM_TYPE,
				   "driver %s (%s) does not support operation %s", driver,
				   api_names[transform->api], operation_names[operation]);
	if (params->update_bytes && mb_api_is_lib(transform->api))
		return mb_job_fail(job, MACBENCH_STATUS_BAD_PARAMETER,
				   "%s takes the whole message, and no update size", driver);
	if (params->header_bytes && transform->api == MACBENCH_API_SKCIPHER)
		return mb_job_fail(job, MACBENCH_STATUS_BAD_PARAMETER,
				   "driver %s (skcipher) takes no associated data", driver);
	return 0;
}

int mb_transform_check_reference(const struct mb_transform *transform,
				 const struct mb_transform *reference, struct mb_job *job)
{
	char expected[CRYPTO_MAX_ALG_NAME], actual[CRYPTO_MAX_ALG_NAME];

	mb_copy_public_name(expected, crypto_tfm_alg_name(transform->base));
	mb_copy_public_name(actual, crypto_tfm_alg_name(reference->base));
	if (strcmp(expected, actual))
		return mb_job_fail(job, MACBENCH_STATUS_WRONG_ALGORITHM_TYPE,
				   "the reference implements %s, not %s", actual, expected);
	return 0;
}

static bool has_suffix(const char *name, size_t length, const char *suffix)
{
	size_t suffix_length = strlen(suffix);

	return length >= suffix_length &&
	       !strncmp(name + length - suffix_length, suffix, suffix_length);
}

/* @name, of @length characters, is a driver that is not a template instance. */
static bool is_leaf_simd_optional(const char *name, size_t length)
{
	/* Until Linux 6.15, a synchronous driver had to test irq_fpu_usable(). */
	if (LINUX_VERSION_CODE < KERNEL_VERSION(6, 15, 0))
		return true;
	/* The library code tests it again since 6.17, except for ChaCha and BLAKE2s. */
	if (has_suffix(name, length, "-lib") || str_has_prefix(name, MB_LIB_PREFIX) ||
	    str_has_prefix(name, "poly1305-"))
		return LINUX_VERSION_CODE >= KERNEL_VERSION(6, 17, 0) &&
		       !strnstr(name, "chacha", length) && !strnstr(name, "blake2s", length);
	return has_suffix(name, length, "-generic") || has_suffix(name, length, "-macbench") ||
	       str_has_prefix(name, "aes-aesni");
}

/*
 * This is decided by name because a trial is unsafe: a driver that calls kernel_fpu_begin() without
 * testing irq_fpu_usable() would nest the calls, and the kernel would warn.
 */
bool mb_transform_is_simd_optional(const struct mb_transform *transform)
{
	const char *name = mb_transform_get_driver_name(transform);

	if (!MB_CAN_DISABLE_SIMD || transform->base->__crt_alg->cra_flags & CRYPTO_ALG_ASYNC)
		return false;
	while (*name) {
		size_t length = strcspn(name, "(,)");

		if (length && name[length] != '(' && !is_leaf_simd_optional(name, length))
			return false;
		name += length + !!name[length];
	}
	return true;
}
