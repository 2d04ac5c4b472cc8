// SPDX-License-Identifier: GPL-2.0-only
/*
 * The library's hashes and MACs. A function exists if its option is reachable and, where the option
 * is older than the function, if Kbuild found it in the headers and defined MB_HAVE_name.
 */
#include <crypto/aes.h>
#include <crypto/blake2s.h>
#include <crypto/sha1.h>
#include <crypto/sha2.h>
#include <linux/siphash.h>

#include "workloads/crypto/digest.h"

#define HASH_ARGS const struct mb_lib_key *key, const u8 *data, u32 bytes, u8 *digest
#define KEY_ARGS struct mb_lib_key *key, const u8 *raw_key

/* Defines mb_lib_@id from compute_@id() and further initializers. */
#define DEFINE_HASH(id, digest_bytes, ...)                                                       \
	static int call_##id(MB_OPERATION_ARGS)                                                  \
	{                                                                                        \
		return compute_##id(&mb_get_call(request)->transform->lib->key, message->data,   \
				    message->bytes, (u8 *)mb_get_call(request)->digest);         \
	}                                                                                        \
	static int call_and_compare_##id(MB_OPERATION_ARGS)                                      \
	{                                                                                        \
		return mb_compare_tag(request, message, call_##id(request, message));            \
	}                                                                                        \
	static int check_##id(MB_OPERATION_ARGS, int result)                                     \
	{                                                                                        \
		return mb_check_digest(request, message, result, DIV_ROUND_UP(digest_bytes, 8)); \
	}                                                                                        \
	MB_DEFINE_OPERATION(id##_tag, mb_arm_digest, call_##id, check_##id);                     \
	MB_DEFINE_OPERATION(id##_verify, mb_arm_digest, call_and_compare_##id, mb_check_result); \
	const struct mb_lib_function mb_lib_##id = { .tag_bytes = (digest_bytes),                \
						     .call = call_##id,                          \
						     .tag_operation = &id##_tag,                 \
						     .verify_operation = &id##_verify,           \
						     __VA_ARGS__ }

/* For a call that cannot fail, written in terms of HASH_ARGS. */
#define DEFINE_HASH_CALL(id, expression, ...) \
	static int compute_##id(HASH_ARGS)    \
	{                                     \
		expression;                   \
		return 0;                     \
	}                                     \
	DEFINE_HASH(id, __VA_ARGS__)

#define DEFINE_UNKEYED_HASH(id, digest_bytes) \
	DEFINE_HASH_CALL(id, id(data, bytes, digest), digest_bytes)

#define DEFINE_HMAC(id, digest_bytes)                                                        \
	static int prepare_##id(KEY_ARGS)                                                    \
	{                                                                                    \
		id##_preparekey(mb_lib_cast_key(struct id##_key, key), raw_key, key->bytes); \
		return 0;                                                                    \
	}                                                                                    \
	DEFINE_HASH_CALL(id, id(mb_lib_cast_key(struct id##_key, key), data, bytes, digest), \
			 digest_bytes, MB_LIB_KEY(0, MACBENCH_MAX_KEY_SIZE),                 \
			 .prepare_key = prepare_##id);                                       \
	DEFINE_HASH_CALL(id##_usingrawkey,                                                   \
			 id##_usingrawkey(key->data, key->bytes, data, bytes, digest),       \
			 digest_bytes, MB_LIB_KEY(0, MACBENCH_MAX_KEY_SIZE))

/* GHASH and POLYVAL, whose keys and digests have one block. */
#define DEFINE_POLYNOMIAL_HASH(id)                                                               \
	static int prepare_##id(KEY_ARGS)                                                        \
	{                                                                                        \
		id##_preparekey(mb_lib_cast_key(struct id##_key, key), raw_key);                 \
		return 0;                                                                        \
	}                                                                                        \
	DEFINE_HASH_CALL(id, id(mb_lib_cast_key(struct id##_key, key), data, bytes, digest), 16, \
			 MB_LIB_KEY(16, 16), .prepare_key = prepare_##id)

#define DEFINE_BLAKE2(id, function, digest_bytes, max_bytes)                                     \
	DEFINE_HASH_CALL(id, function(key->data, key->bytes, data, bytes, digest, digest_bytes), \
			 digest_bytes, .max_key_bytes = (max_bytes))

#if IS_REACHABLE(CONFIG_CRYPTO_LIB_MD5)
#include <crypto/md5.h>

DEFINE_UNKEYED_HASH(md5, MD5_DIGEST_SIZE);
DEFINE_HMAC(hmac_md5, MD5_DIGEST_SIZE);
#endif

#if IS_REACHABLE(CONFIG_CRYPTO_LIB_SHA1) && defined(MB_HAVE_hmac_sha1_preparekey)
DEFINE_UNKEYED_HASH(sha1, SHA1_DIGEST_SIZE);
DEFINE_HMAC(hmac_sha1, SHA1_DIGEST_SIZE);
#endif

#if IS_REACHABLE(CONFIG_CRYPTO_LIB_SHA256) && defined(MB_HAVE_hmac_sha256_preparekey)
DEFINE_UNKEYED_HASH(sha224, SHA224_DIGEST_SIZE);
DEFINE_HMAC(hmac_sha224, SHA224_DIGEST_SIZE);
DEFINE_UNKEYED_HASH(sha256, SHA256_DIGEST_SIZE);
DEFINE_HMAC(hmac_sha256, SHA256_DIGEST_SIZE);
#elif IS_REACHABLE(CONFIG_CRYPTO_LIB_SHA256)
DEFINE_UNKEYED_HASH(sha256, SHA256_DIGEST_SIZE);
#endif

#if IS_REACHABLE(CONFIG_CRYPTO_LIB_SHA256) && defined(MB_HAVE_sha256_finup_2x)
/* The key is a salt that precedes both messages, as in dm-verity. */
static int prepare_sha256_finup_2x(KEY_ARGS)
{
	struct sha256_ctx *salted = mb_lib_cast_key(struct sha256_ctx, key);

	sha256_init(salted);
	sha256_update(salted, raw_key, key->bytes);
	return 0;
}

/* Hashes the two halves of the message, so that its size is the number of bytes hashed. */
static int compute_sha256_finup_2x(HASH_ARGS)
{
	if (unlikely(bytes % 2))
		return -EINVAL;
	sha256_finup_2x(mb_lib_cast_key(struct sha256_ctx, key), data, data + bytes / 2, bytes / 2,
			digest, digest + SHA256_DIGEST_SIZE);
	return 0;
}

DEFINE_HASH(sha256_finup_2x, 2 * SHA256_DIGEST_SIZE, .max_key_bytes = MACBENCH_MAX_KEY_SIZE,
	    .prepare_key = prepare_sha256_finup_2x);
#endif

#if IS_REACHABLE(CONFIG_CRYPTO_LIB_SHA512)
DEFINE_UNKEYED_HASH(sha384, SHA384_DIGEST_SIZE);
DEFINE_HMAC(hmac_sha384, SHA384_DIGEST_SIZE);
DEFINE_UNKEYED_HASH(sha512, SHA512_DIGEST_SIZE);
DEFINE_HMAC(hmac_sha512, SHA512_DIGEST_SIZE);
#endif

#if IS_REACHABLE(CONFIG_CRYPTO_LIB_SHA3)
#include <crypto/sha3.h>

DEFINE_UNKEYED_HASH(sha3_224, SHA3_224_DIGEST_SIZE);
DEFINE_UNKEYED_HASH(sha3_256, SHA3_256_DIGEST_SIZE);
DEFINE_UNKEYED_HASH(sha3_384, SHA3_384_DIGEST_SIZE);
DEFINE_UNKEYED_HASH(sha3_512, SHA3_512_DIGEST_SIZE);
#endif

#if IS_REACHABLE(CONFIG_CRYPTO_LIB_SM3) && defined(MB_HAVE_sm3_ctx)
#include <crypto/sm3.h>

DEFINE_UNKEYED_HASH(sm3, SM3_DIGEST_SIZE);
#endif

/* The order of blake2s()'s parameters changed in the release that introduced struct blake2s_ctx. */
#ifdef MB_HAVE_blake2s_ctx
#define mb_blake2s blake2s
#else
#define mb_blake2s(key, key_bytes, data, bytes, digest, digest_bytes) \
	blake2s(digest, data, key, digest_bytes, bytes, key_bytes)
#endif

DEFINE_BLAKE2(blake2s, mb_blake2s, BLAKE2S_256_HASH_SIZE, BLAKE2S_KEY_SIZE);
DEFINE_BLAKE2(blake2s_128, mb_blake2s, BLAKE2S_128_HASH_SIZE, BLAKE2S_KEY_SIZE);

#if IS_REACHABLE(CONFIG_CRYPTO_LIB_BLAKE2B)
#include <crypto/blake2b.h>

DEFINE_BLAKE2(blake2b, blake2b, BLAKE2B_512_HASH_SIZE, BLAKE2B_KEY_SIZE);
DEFINE_BLAKE2(blake2b_160, blake2b, BLAKE2B_160_HASH_SIZE, BLAKE2B_KEY_SIZE);
DEFINE_BLAKE2(blake2b_256, blake2b, BLAKE2B_256_HASH_SIZE, BLAKE2B_KEY_SIZE);
DEFINE_BLAKE2(blake2b_384, blake2b, BLAKE2B_384_HASH_SIZE, BLAKE2B_KEY_SIZE);
#endif

static int prepare_siphash(KEY_ARGS)
{
	*mb_lib_cast_key(siphash_key_t, key) =
		(siphash_key_t){ { get_unaligned_le64(raw_key), get_unaligned_le64(raw_key + 8) } };
	return 0;
}

DEFINE_HASH_CALL(siphash,
		 *(__le64 *)digest = cpu_to_le64(siphash(data, bytes,
							 mb_lib_cast_key(siphash_key_t, key))),
		 sizeof(u64), MB_LIB_KEY(16, 16), .prepare_key = prepare_siphash);

#if IS_REACHABLE(CONFIG_CRYPTO_LIB_POLY1305)
#include <crypto/poly1305.h>

/* The one-time key starts the message, as for the shash of older kernels. */
static int compute_poly1305(HASH_ARGS)
{
	struct poly1305_desc_ctx state;

	if (unlikely(bytes < POLY1305_KEY_SIZE))
		return -EINVAL;
	poly1305_init(&state, data);
	poly1305_update(&state, data + POLY1305_KEY_SIZE, bytes - POLY1305_KEY_SIZE);
	poly1305_final(&state, digest);
	return 0;
}

DEFINE_HASH(poly1305, POLY1305_DIGEST_SIZE);
#endif

#if IS_REACHABLE(CONFIG_CRYPTO_LIB_GF128HASH)
#include <crypto/gf128hash.h>

DEFINE_POLYNOMIAL_HASH(ghash);
DEFINE_POLYNOMIAL_HASH(polyval);
#endif

#if IS_REACHABLE(CONFIG_CRYPTO_LIB_AES_CBC_MACS)
#include <crypto/aes-cbc-macs.h>

#define CMAC_KEY mb_lib_cast_key(struct aes_cmac_key, key)

static int prepare_aes_cmac(KEY_ARGS)
{
	return aes_cmac_preparekey(CMAC_KEY, raw_key, key->bytes);
}

static int prepare_aes_xcbcmac(KEY_ARGS)
{
	aes_xcbcmac_preparekey(CMAC_KEY, raw_key);
	return 0;
}

static int store_aes_key(KEY_ARGS)
{
	memcpy(key->data, raw_key, key->bytes);
	return aes_check_keylen(key->bytes);
}

/* The library has no such function. TCP-AO and SMB prepare their key for each message. */
static int compute_aes_cmac_usingrawkey(HASH_ARGS)
{
	struct aes_cmac_key prepared_key;
	int err = aes_cmac_preparekey(&prepared_key, key->data, key->bytes);

	if (likely(!err))
		aes_cmac(&prepared_key, data, bytes, digest);
	return err;
}

DEFINE_HASH_CALL(aes_cmac, aes_cmac(CMAC_KEY, data, bytes, digest), AES_BLOCK_SIZE,
		 MB_LIB_KEY(AES_MIN_KEY_SIZE, AES_MAX_KEY_SIZE), .prepare_key = prepare_aes_cmac);
DEFINE_HASH(aes_cmac_usingrawkey, AES_BLOCK_SIZE, MB_LIB_KEY(AES_MIN_KEY_SIZE, AES_MAX_KEY_SIZE),
	    .prepare_key = store_aes_key);
DEFINE_HASH_CALL(aes_xcbcmac, aes_cmac(CMAC_KEY, data, bytes, digest), AES_BLOCK_SIZE,
		 MB_LIB_KEY(AES_KEYSIZE_128, AES_KEYSIZE_128), .prepare_key = prepare_aes_xcbcmac);
#endif
