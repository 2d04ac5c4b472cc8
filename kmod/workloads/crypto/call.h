/* SPDX-License-Identifier: GPL-2.0-only */
/* One crypto request with its buffers, reused for many operations. */
#ifndef MACBENCH_CALL_H
#define MACBENCH_CALL_H

#include <linux/scatterlist.h>

#include "core/buffer.h"
#include "core/workload.h"
#include "workloads/crypto/transform.h"

#define MB_DIGEST_WORDS (MACBENCH_MAX_TAG_SIZE / sizeof(u64))
/* CCM reads the size of its length field from an IV's first byte. Other algorithms accept any. */
#define MB_CCM_FLAGS 3

struct mb_call {
	struct mb_request request;
	const struct mb_transform *transform;
	union {
		void *handle;
		struct shash_desc *desc;
		struct ahash_request *ahash;
		struct aead_request *aead;
		struct skcipher_request *skcipher;
	};
	u64 digest[MB_DIGEST_WORDS]; /* of shash or lib, zero-padded; no device writes here */

	const struct mb_crypto_params *params;
	const struct mb_keys *keys; /* for keying */
	bool decrypt;
	u32 flags;
	crypto_completion_t callback;
	struct completion done; /* for mb_call_run() */
	bool was_asynchronous; /* mb_call_run() had to wait */

	struct mb_pool pool;
	u8 *buffer; /* the output, after space for the header; in place, the input too */
	u8 *output; /* in @buffer */
	u8 *iv; /* the copy that the driver may change */
	u8 initial_iv[MACBENCH_MAX_IV_SIZE];

	/* These describe the message that was armed last. */
	const struct mb_message *bound;
	u32 input_bytes, output_bytes, checked_bytes;
	struct scatterlist *source, *destination;

	/* For a queued ahash in several updates: a list of one entry for each. */
	struct scatterlist *updates, *updates_end;
	struct scatterlist *next_update; /* where to resume; NULL after the final call */

	/* Set if a check failed. */
	const struct mb_message *wrong_message;
	int wrong_result;

	struct scatterlist lists[];
};

#define MB_OPERATION_ARGS struct mb_request *request, const struct mb_message *message

static __always_inline struct mb_call *mb_get_call(struct mb_request *request)
{
	return container_of(request, struct mb_call, request);
}

/* The number of entries in the @updates of a call, for a message of @bytes. */
static inline u32 mb_count_update_lists(const struct mb_crypto_params *params, u32 bytes)
{
	return params->update_bytes && params->api != MACBENCH_API_SHASH ?
		       DIV_ROUND_UP(bytes, params->update_bytes) :
		       0;
}

/*
 * A call for messages of up to @largest_bytes. It completes to its session's queue if @queued,
 * and otherwise is for mb_call_run().
 */
struct mb_call *mb_call_create(const struct mb_transform *transform,
			       const struct mb_crypto_params *params, u32 largest_bytes,
			       bool decrypt, bool queued);
void mb_call_free(struct mb_call *call);

/* Prepares an ahash, AEAD or skcipher request for @message. For shash it only binds it. */
void mb_call_arm(struct mb_call *call, const struct mb_message *message);

/* These set a request's fields: for a cipher from the members of @call, including the IV. */
void mb_call_set_cipher_request(struct mb_call *call);

static __always_inline void mb_call_set_hash_request(struct mb_call *call,
						     struct scatterlist *source, u32 bytes)
{
	ahash_request_set_callback(call->ahash, call->flags, call->callback, call);
	ahash_request_set_crypt(call->ahash, source, call->buffer, bytes);
}

/* Fills the input at @data with random bytes, in a form that every driver accepts. */
void mb_call_generate_input(const struct mb_call *call, u8 *data, u32 bytes,
			    struct rnd_state *random);

/* Returns the final result of a call that returned @result. Otherwise as mb_call_run(). */
int mb_call_wait(struct mb_call *call, int result, struct mb_job *job);

/* Arms, calls and waits. If the driver hangs, marks @job as hung and continues to wait. */
int mb_call_run(struct mb_call *call, const struct mb_message *message, struct mb_job *job);

/* Checksums of the output, to compare with those of a message. */
u64 mb_call_get_tag_checksum(const struct mb_call *call);
u64 mb_call_get_checksum(const struct mb_call *call);

/* One instruction per word. Alternating addition and XOR makes the word order matter. */
static __always_inline u64 mb_fold_words(const u64 *words, int count)
{
	u64 sum = words[0] ^ words[1];

	if (count > 2)
		sum = (sum + words[2]) ^ words[3];
	if (count > 4)
		sum = (((sum + words[4]) ^ words[5]) + words[6]) ^ words[7];
	return sum;
}

static __always_inline int mb_call_start(struct mb_call *call, enum macbench_api api, bool decrypt,
					 const struct mb_message *message)
{
	switch (api) {
	case MACBENCH_API_SHASH:
		return crypto_shash_digest(call->desc, message->data, message->bytes,
					   (u8 *)call->digest);
	case MACBENCH_API_AHASH:
		return crypto_ahash_digest(call->ahash);
	case MACBENCH_API_AEAD:
		return decrypt ? crypto_aead_decrypt(call->aead) : crypto_aead_encrypt(call->aead);
	case MACBENCH_API_LIB:
	case MACBENCH_API_LIB_AEAD:
		return decrypt ? call->transform->lib->function->decrypt(&call->request, message) :
				 call->transform->lib->function->call(&call->request, message);
	default:
		return decrypt ? crypto_skcipher_decrypt(call->skcipher) :
				 crypto_skcipher_encrypt(call->skcipher);
	}
}

#endif
