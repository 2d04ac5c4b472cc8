// SPDX-License-Identifier: GPL-2.0-only
#include "workloads/crypto/operations.h"

#include "workloads/crypto/digest.h"

static void arm_nothing(MB_OPERATION_ARGS)
{
}

static void arm_request(MB_OPERATION_ARGS)
{
	mb_call_arm(mb_get_call(request), message);
}

#define DEFINE_CALL(name, api, decrypt)                                                       \
	static int call_##name(MB_OPERATION_ARGS)                                                \
	{                                                                                     \
		return mb_call_start(mb_get_call(request), MACBENCH_API_##api, decrypt, message); \
	}

DEFINE_CALL(shash, SHASH, false)
DEFINE_CALL(ahash, AHASH, false)
DEFINE_CALL(aead_encrypt, AEAD, false)
DEFINE_CALL(aead_decrypt, AEAD, true)
DEFINE_CALL(lib_encrypt, LIB_AEAD, false)
DEFINE_CALL(lib_decrypt, LIB_AEAD, true)
DEFINE_CALL(skcipher_encrypt, SKCIPHER, false)
DEFINE_CALL(skcipher_decrypt, SKCIPHER, true)

static int call_shash_updates(MB_OPERATION_ARGS)
{
	struct mb_call *call = mb_get_call(request);
	u32 update_bytes = call->params->update_bytes, remaining_bytes = message->bytes;
	const u8 *data = message->data;
	int err = crypto_shash_init(call->desc);

	while (likely(!err) && remaining_bytes) {
		u32 bytes = min(update_bytes, remaining_bytes);

		err = crypto_shash_update(call->desc, data, bytes);
		data += bytes;
		remaining_bytes -= bytes;
	}
	return err ?: crypto_shash_final(call->desc, (u8 *)call->digest);
}

/* Makes the updates from @update on and the final call, until one of them does not return 0. */
static __always_inline int continue_ahash(struct mb_call *call, struct scatterlist *update)
{
	struct ahash_request *ahash = call->ahash;

	for (; update != call->updates_end; update++) {
		int err;

		ahash_request_set_crypt(ahash, update, call->buffer, update->length);
		err = crypto_ahash_update(ahash);
		if (unlikely(err)) {
			call->next_update = update + 1;
			return err;
		}
	}
	call->next_update = NULL;
	ahash_request_set_crypt(ahash, NULL, call->buffer, 0);
	return crypto_ahash_final(ahash);
}

static int call_ahash_updates(MB_OPERATION_ARGS)
{
	struct mb_call *call = mb_get_call(request);

	call->next_update = call->updates;
	return crypto_ahash_init(call->ahash) ?: continue_ahash(call, call->updates);
}

static int resume_ahash_updates(MB_OPERATION_ARGS)
{
	struct mb_call *call = mb_get_call(request);

	if (!call->next_update)
		return 0;
	if (mb_job_is_stopping(request->context->workload->job))
		return -ECANCELED;
	/* A driver may have changed the callback. */
	mb_call_set_hash_request(call, NULL, 0);
	return continue_ahash(call, call->next_update);
}

#define DEFINE_DIGEST_CHECK(words)                                      \
	static int check_##words##_words(MB_OPERATION_ARGS, int result)    \
	{                                                               \
		return mb_check_digest(request, message, result, words); \
	}

DEFINE_DIGEST_CHECK(2)
DEFINE_DIGEST_CHECK(4)
DEFINE_DIGEST_CHECK(8)

static int check_tag_checksum(MB_OPERATION_ARGS, int result)
{
	if (unlikely(result))
		return result == -EBADMSG ? mb_record_wrong_output(request, message, result) :
					    result;
	return mb_get_check_result(request, message,
				   mb_call_get_tag_checksum(mb_get_call(request)) ==
					   message->tag_checksum);
}

static int check_forged(MB_OPERATION_ARGS, int result)
{
	return result == -EBADMSG ? 0 : result ?: mb_record_wrong_output(request, message, 0);
}

static int verify_output(MB_OPERATION_ARGS)
{
	return mb_get_check_result(request, message,
				   mb_call_get_checksum(mb_get_call(request)) == message->checksum);
}

static int call_shash_and_compare(MB_OPERATION_ARGS)
{
	return mb_compare_tag(request, message, call_shash(request, message));
}

static int call_shash_updates_and_compare(MB_OPERATION_ARGS)
{
	return mb_compare_tag(request, message, call_shash_updates(request, message));
}

static int call_set_key(MB_OPERATION_ARGS)
{
	const struct mb_call *call = mb_get_call(request);

	return mb_transform_set_key(call->transform, call->keys->key[message != call->keys->first],
				    call->params->key_bytes);
}

/* Setting a key has no output, so verify an operation under that key. */
static int verify_key(MB_OPERATION_ARGS)
{
	return mb_call_run(mb_get_call(request), message, request->context->workload->job) ?:
		       verify_output(request, message);
}

MB_DEFINE_OPERATION(shash_tag_16, mb_arm_digest, call_shash, check_2_words);
MB_DEFINE_OPERATION(shash_tag_32, mb_arm_digest, call_shash, check_4_words);
MB_DEFINE_OPERATION(shash_tag_64, mb_arm_digest, call_shash, check_8_words);
MB_DEFINE_OPERATION(shash_verify, mb_arm_digest, call_shash_and_compare, mb_check_result);
MB_DEFINE_OPERATION(shash_updates_tag, mb_arm_digest, call_shash_updates, check_8_words);
MB_DEFINE_OPERATION(shash_updates_verify, mb_arm_digest, call_shash_updates_and_compare,
		    mb_check_result);
MB_DEFINE_OPERATION(ahash_updates_tag, arm_request, call_ahash_updates, check_tag_checksum,
		    .resume = resume_ahash_updates);
MB_DEFINE_OPERATION(ahash_updates_verify, arm_request, call_ahash_updates, mb_compare_tag,
		    .resume = resume_ahash_updates);
MB_DEFINE_OPERATION(ahash_tag, arm_request, call_ahash, check_tag_checksum);
MB_DEFINE_OPERATION(ahash_verify, arm_request, call_ahash, mb_compare_tag);
MB_DEFINE_OPERATION(aead_encrypt, arm_request, call_aead_encrypt, check_tag_checksum,
		    verify_output);
MB_DEFINE_OPERATION(aead_decrypt, arm_request, call_aead_decrypt, check_tag_checksum,
		    verify_output);
MB_DEFINE_OPERATION(aead_forged, arm_request, call_aead_decrypt, check_forged);
MB_DEFINE_OPERATION(lib_encrypt, arm_request, call_lib_encrypt, check_tag_checksum, verify_output);
MB_DEFINE_OPERATION(lib_decrypt, arm_request, call_lib_decrypt, check_tag_checksum, verify_output);
MB_DEFINE_OPERATION(lib_forged, arm_request, call_lib_decrypt, check_forged);
MB_DEFINE_OPERATION(skcipher_encrypt, arm_request, call_skcipher_encrypt, check_tag_checksum,
		    verify_output);
MB_DEFINE_OPERATION(skcipher_decrypt, arm_request, call_skcipher_decrypt, check_tag_checksum,
		    verify_output);
MB_DEFINE_OPERATION(set_key, arm_nothing, call_set_key, mb_check_result, verify_key);

const struct mb_operation *mb_lib_select_operation(const struct mb_lib_function *function,
						   enum macbench_op operation)
{
	const struct mb_operation *operations[] = {
		[MACBENCH_OP_TAG] = function->tag_operation,
		[MACBENCH_OP_VERIFY] = function->verify_operation,
		[MACBENCH_OP_KEY] = &set_key,
		[MACBENCH_OP_ENCRYPT] = &lib_encrypt,
		[MACBENCH_OP_DECRYPT] = &lib_decrypt,
		[MACBENCH_OP_FORGED] = &lib_forged,
	};

	return operations[operation];
}

const struct mb_operation *mb_crypto_select_operation(const struct mb_crypto_params *params,
						      u32 digest_bytes)
{
	bool shash = params->api == MACBENCH_API_SHASH, aead = params->api == MACBENCH_API_AEAD;

	switch (params->operation) {
	case MACBENCH_OP_TAG:
		if (params->update_bytes)
			return shash ? &shash_updates_tag : &ahash_updates_tag;
		if (!shash)
			return &ahash_tag;
		return digest_bytes <= 16 ? &shash_tag_16 :
		       digest_bytes <= 32 ? &shash_tag_32 :
					    &shash_tag_64;
	case MACBENCH_OP_VERIFY:
		if (params->update_bytes)
			return shash ? &shash_updates_verify : &ahash_updates_verify;
		return shash ? &shash_verify : &ahash_verify;
	case MACBENCH_OP_ENCRYPT:
		return aead ? &aead_encrypt : &skcipher_encrypt;
	case MACBENCH_OP_DECRYPT:
		return aead ? &aead_decrypt : &skcipher_decrypt;
	case MACBENCH_OP_FORGED:
		return &aead_forged;
	default:
		return &set_key;
	}
}
