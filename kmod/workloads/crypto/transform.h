/* SPDX-License-Identifier: GPL-2.0-only */
/* One interface to the transforms of shash, ahash, AEAD and skcipher, and to the library. */
#ifndef MACBENCH_TRANSFORM_H
#define MACBENCH_TRANSFORM_H

#include <crypto/aead.h>
#include <crypto/hash.h>
#include <crypto/skcipher.h>

#include "core/job.h"
#include "core/params.h"
#include "workloads/lib/instance.h"

struct mb_transform {
	enum macbench_api api;
	union {
		void *any;
		struct crypto_shash *shash;
		struct crypto_ahash *ahash;
		struct crypto_aead *aead;
		struct crypto_skcipher *skcipher;
		struct mb_lib_instance *lib;
	};
	struct crypto_tfm *base;
	u32 tag_bytes; /* for a hash, the whole digest */
	u32 iv_bytes;
};

/*
 * Allocates a transform for @name and sets its tag size, and its key unless @key is NULL. If
 * @params->api is MACBENCH_API_ANY, it selects the driver's native interface. A failure is recorded
 * in @job. mb_transform_close() follows, even after a failure.
 */
int mb_transform_open(struct mb_transform *transform, const char *name,
		      const struct mb_crypto_params *params, const u8 *key, struct mb_job *job);
void mb_transform_close(struct mb_transform *transform);

/* Fails @job unless @transform supports the operation and the header of @params. */
int mb_transform_check_operation(const struct mb_transform *transform,
				 const struct mb_crypto_params *params, struct mb_job *job);

/* Fails @job unless both transforms implement the same algorithm. */
int mb_transform_check_reference(const struct mb_transform *transform,
				 const struct mb_transform *reference, struct mb_job *job);

/* Whether the driver may be called after mb_simd_disable(), and then runs portable code. */
bool mb_transform_is_simd_optional(const struct mb_transform *transform);

/* The kernel's name, which may contain MB_PRIVATE_TEMPLATE. */
static inline const char *mb_transform_get_driver_name(const struct mb_transform *transform)
{
	return crypto_tfm_alg_driver_name(transform->base);
}

static inline bool mb_transform_needs_key(const struct mb_transform *transform)
{
	return crypto_tfm_get_flags(transform->base) & CRYPTO_TFM_NEED_KEY;
}

static inline bool mb_api_is_hash(enum macbench_api api)
{
	return api == MACBENCH_API_SHASH || api == MACBENCH_API_AHASH || api == MACBENCH_API_LIB;
}

static inline bool mb_api_is_lib(enum macbench_api api)
{
	return api == MACBENCH_API_LIB || api == MACBENCH_API_LIB_AEAD;
}

static inline int mb_transform_set_key(const struct mb_transform *transform, const u8 *key,
				       u32 bytes)
{
	switch (transform->api) {
	case MACBENCH_API_SHASH:
		return crypto_shash_setkey(transform->shash, key, bytes);
	case MACBENCH_API_AHASH:
		return crypto_ahash_setkey(transform->ahash, key, bytes);
	case MACBENCH_API_AEAD:
		return crypto_aead_setkey(transform->aead, key, bytes);
	case MACBENCH_API_LIB:
	case MACBENCH_API_LIB_AEAD:
		return mb_lib_set_key(transform->lib, key, bytes);
	default:
		return crypto_skcipher_setkey(transform->skcipher, key, bytes);
	}
}

#endif
