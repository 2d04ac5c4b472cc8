// SPDX-License-Identifier: GPL-2.0-only
/* The library's AEADs. */
#include <crypto/aes.h>

#include "workloads/crypto/call.h"

#define TAG_BYTES 16
#define AES_KEY MB_LIB_KEY(AES_MIN_KEY_SIZE, AES_MAX_KEY_SIZE)

/* A call's buffers as the library takes them. The tag follows the ciphertext. */
struct aead_args {
	const struct mb_lib_key *key;
	const u8 *iv, *assoc, *source;
	u8 *destination;
	u32 assoc_bytes, payload_bytes;
	struct scatterlist *list; /* the destination */
};

static __always_inline struct aead_args get_args(MB_OPERATION_ARGS)
{
	const struct mb_call *call = mb_get_call(request);
	const u8 *input = call->params->in_place ? call->buffer : message->data;
	u32 assoc_bytes = call->params->header_bytes;

	return (struct aead_args){
		.key = &call->transform->lib->key,
		.iv = call->iv,
		.assoc = input,
		.source = input + assoc_bytes,
		.destination = call->output,
		.assoc_bytes = assoc_bytes,
		.payload_bytes = message->bytes - assoc_bytes,
		.list = call->destination,
	};
}

/* Defines mb_lib_@id from encrypt_@id(), decrypt_@id() and further initializers. */
#define DEFINE_AEAD(id, ...)                                                       \
	static int call_encrypt_##id(MB_OPERATION_ARGS)                            \
	{                                                                          \
		return encrypt_##id(get_args(request, message));                   \
	}                                                                          \
	static int call_decrypt_##id(MB_OPERATION_ARGS)                            \
	{                                                                          \
		return decrypt_##id(get_args(request, message));                   \
	}                                                                          \
	const struct mb_lib_function mb_lib_##id = { .tag_bytes = TAG_BYTES,       \
						     .call = call_encrypt_##id,    \
						     .decrypt = call_decrypt_##id, \
						     __VA_ARGS__ }

static __always_inline int get_decrypt_result(bool is_authentic)
{
	return is_authentic ? 0 : -EBADMSG;
}

#if IS_REACHABLE(CONFIG_CRYPTO_LIB_AES_GCM)
#include <crypto/aes-gcm.h>

static int prepare_aes_gcm(struct mb_lib_key *key, const u8 *raw_key)
{
	return aes_gcm_preparekey(mb_lib_cast_key(struct aes_gcm_key, key), raw_key, key->bytes,
				  key->tag_bytes);
}

static __always_inline int encrypt_aes_gcm(struct aead_args args)
{
	aes_gcm_encrypt(args.destination, args.source, args.payload_bytes,
			args.destination + args.payload_bytes, args.assoc, args.assoc_bytes,
			args.iv, mb_lib_cast_key(struct aes_gcm_key, args.key));
	return 0;
}

static __always_inline int decrypt_aes_gcm(struct aead_args args)
{
	return aes_gcm_decrypt(args.destination, args.source, args.payload_bytes,
			       args.source + args.payload_bytes, args.assoc, args.assoc_bytes,
			       args.iv, mb_lib_cast_key(struct aes_gcm_key, args.key));
}

DEFINE_AEAD(aes_gcm, AES_KEY, .iv_bytes = GCM_AES_IV_SIZE, .prepare_key = prepare_aes_gcm);
#endif

/* The predecessor of aes_gcm. */
#if IS_REACHABLE(CONFIG_CRYPTO_LIB_AESGCM)
#include <crypto/gcm.h>

static int prepare_aesgcm(struct mb_lib_key *key, const u8 *raw_key)
{
	return aesgcm_expandkey(mb_lib_cast_key(struct aesgcm_ctx, key), raw_key, key->bytes,
				key->tag_bytes);
}

static __always_inline int encrypt_aesgcm(struct aead_args args)
{
	aesgcm_encrypt(mb_lib_cast_key(struct aesgcm_ctx, args.key), args.destination, args.source,
		       args.payload_bytes, args.assoc, args.assoc_bytes, args.iv,
		       args.destination + args.payload_bytes);
	return 0;
}

static __always_inline int decrypt_aesgcm(struct aead_args args)
{
	return get_decrypt_result(aesgcm_decrypt(mb_lib_cast_key(struct aesgcm_ctx, args.key),
						 args.destination, args.source, args.payload_bytes,
						 args.assoc, args.assoc_bytes, args.iv,
						 args.source + args.payload_bytes));
}

DEFINE_AEAD(aesgcm, AES_KEY, .iv_bytes = GCM_AES_IV_SIZE, .prepare_key = prepare_aesgcm);
#endif

#if IS_REACHABLE(CONFIG_CRYPTO_LIB_AES_CCM)
#include <crypto/aes-ccm.h>

/* The IV is that of ccm(aes): the size of the length field less 1, and then the nonce. */
#define CCM_NONCE(iv) (iv) + 1, (size_t)(AES_BLOCK_SIZE - 2 - (iv)[0])

static int prepare_aes_ccm(struct mb_lib_key *key, const u8 *raw_key)
{
	return aes_ccm_preparekey(mb_lib_cast_key(struct aes_ccm_key, key), raw_key, key->bytes,
				  key->tag_bytes);
}

static __always_inline int encrypt_aes_ccm(struct aead_args args)
{
	return aes_ccm_encrypt(args.destination, args.source, args.payload_bytes,
			       args.destination + args.payload_bytes, args.assoc, args.assoc_bytes,
			       CCM_NONCE(args.iv), mb_lib_cast_key(struct aes_ccm_key, args.key));
}

static __always_inline int decrypt_aes_ccm(struct aead_args args)
{
	return aes_ccm_decrypt(args.destination, args.source, args.payload_bytes,
			       args.source + args.payload_bytes, args.assoc, args.assoc_bytes,
			       CCM_NONCE(args.iv), mb_lib_cast_key(struct aes_ccm_key, args.key));
}

DEFINE_AEAD(aes_ccm, AES_KEY, .iv_bytes = AES_BLOCK_SIZE, .prepare_key = prepare_aes_ccm);
#endif

#if IS_REACHABLE(CONFIG_CRYPTO_LIB_CHACHA20POLY1305)
#include <crypto/chacha20poly1305.h>

/* The nonce is the last 8 bytes of RFC 7539's. The first 4 are zero. */
#define CHACHA_PARAMETERS \
	MB_LIB_KEY(CHACHA20POLY1305_KEY_SIZE, CHACHA20POLY1305_KEY_SIZE), .iv_bytes = sizeof(u64)

static __always_inline int encrypt_chacha20poly1305(struct aead_args args)
{
	chacha20poly1305_encrypt(args.destination, args.source, args.payload_bytes, args.assoc,
				 args.assoc_bytes, get_unaligned_le64(args.iv), args.key->data);
	return 0;
}

static __always_inline int decrypt_chacha20poly1305(struct aead_args args)
{
	return get_decrypt_result(chacha20poly1305_decrypt(
		args.destination, args.source, args.payload_bytes + TAG_BYTES, args.assoc,
		args.assoc_bytes, get_unaligned_le64(args.iv), args.key->data));
}

/* A caller that needs its input afterwards must copy it. */
static __always_inline void copy_if_out_of_place(struct aead_args args, u32 bytes)
{
	if (args.source != args.destination)
		memcpy(args.destination, args.source, bytes);
}

static __always_inline int encrypt_chacha20poly1305_sg_inplace(struct aead_args args)
{
	bool succeeded;

	copy_if_out_of_place(args, args.payload_bytes);
	succeeded = chacha20poly1305_encrypt_sg_inplace(
		args.list, args.payload_bytes, args.assoc, args.assoc_bytes,
		get_unaligned_le64(args.iv), args.key->data);
	return succeeded ? 0 : -EINVAL;
}

static __always_inline int decrypt_chacha20poly1305_sg_inplace(struct aead_args args)
{
	copy_if_out_of_place(args, args.payload_bytes + TAG_BYTES);
	return get_decrypt_result(chacha20poly1305_decrypt_sg_inplace(
		args.list, args.payload_bytes + TAG_BYTES, args.assoc, args.assoc_bytes,
		get_unaligned_le64(args.iv), args.key->data));
}

DEFINE_AEAD(chacha20poly1305, CHACHA_PARAMETERS);
DEFINE_AEAD(chacha20poly1305_sg_inplace, CHACHA_PARAMETERS);
#endif
