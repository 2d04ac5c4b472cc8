// SPDX-License-Identifier: GPL-2.0-only
#include "workloads/crypto/call.h"

#include <linux/delay.h>
#include <linux/slab.h>


/* Every operation checks the tag, and at least this much of a cipher's output. */
#define MIN_CHECKED_BYTES 16
#define RETRY_DELAY_US 100

/* -EINPROGRESS only says that a request has left the backlog. */
static void complete_to_queue(mb_callback_arg *arg, int result)
{
	struct mb_call *call = mb_callback_cookie(arg);

	if (result != -EINPROGRESS)
		mb_request_complete(&call->request, result);
}

static void complete_to_waiter(mb_callback_arg *arg, int result)
{
	struct mb_call *call = mb_callback_cookie(arg);

	if (result != -EINPROGRESS) {
		call->request.err = result;
		complete(&call->done);
	}
}

static void *allocate_handle(const struct mb_transform *transform)
{
	struct shash_desc *desc;

	switch (transform->api) {
	case MACBENCH_API_SHASH:
		desc = kzalloc(sizeof(*desc) + crypto_shash_descsize(transform->shash), GFP_KERNEL);
		if (desc)
			desc->tfm = transform->shash;
		return desc;
	case MACBENCH_API_AHASH:
		return ahash_request_alloc(transform->ahash, GFP_KERNEL | __GFP_ZERO);
	case MACBENCH_API_AEAD:
		return aead_request_alloc(transform->aead, GFP_KERNEL | __GFP_ZERO);
	case MACBENCH_API_LIB:
	case MACBENCH_API_LIB_AEAD:
		return ZERO_SIZE_PTR;
	default:
		return skcipher_request_alloc(transform->skcipher, GFP_KERNEL | __GFP_ZERO);
	}
}

static bool allocate_buffers(struct mb_call *call, u32 largest_bytes)
{
	const struct mb_crypto_params *params = call->params;

	if (params->api == MACBENCH_API_SHASH || params->api == MACBENCH_API_LIB) {
		call->buffer = (u8 *)call->digest;
	} else if (params->api == MACBENCH_API_AHASH) {
		call->buffer = mb_pool_get(&call->pool, MACBENCH_MAX_TAG_SIZE, 0);
	} else {
		call->iv = mb_pool_get(&call->pool, MACBENCH_MAX_IV_SIZE, 0);
		if (call->iv)
			call->buffer =
				mb_pool_get(&call->pool, largest_bytes + call->transform->tag_bytes,
					    params->misalign_bytes);
	}
	return call->buffer;
}

struct mb_call *mb_call_create(const struct mb_transform *transform,
			       const struct mb_crypto_params *params, u32 largest_bytes,
			       bool decrypt, bool queued)
{
	u32 update_count = queued ? mb_count_update_lists(params, largest_bytes) : 0;
	u32 list_count = 2 * params->segments + update_count;
	struct mb_call *call = kvzalloc(struct_size(call, lists, list_count), GFP_KERNEL);

	if (!call)
		return NULL;
	call->transform = transform;
	call->params = params;
	call->decrypt = decrypt;
	/* Never MAY_SLEEP: ESP and kTLS do not allow it either. */
	call->flags = params->may_backlog || !queued ? CRYPTO_TFM_REQ_MAY_BACKLOG : 0;
	call->callback = queued ? complete_to_queue : complete_to_waiter;
	call->source = call->lists;
	call->destination = params->in_place ? call->source : call->lists + params->segments;
	call->initial_iv[0] = MB_CCM_FLAGS;
	call->updates = update_count ? call->lists + 2 * params->segments : NULL;
	init_completion(&call->done);
	mb_pool_init(&call->pool, 0);
	call->handle = allocate_handle(transform);
	if (!call->handle || !allocate_buffers(call, largest_bytes)) {
		mb_call_free(call);
		return NULL;
	}
	call->output = call->buffer + (mb_api_is_hash(params->api) ? 0 : params->header_bytes);
	return call;
}

void mb_call_free(struct mb_call *call)
{
	if (!call)
		return;
	kfree_sensitive(call->handle);
	mb_pool_destroy(&call->pool);
	kvfree(call);
}

/* Every segment but the last has an odd length, so that no split falls between two blocks. */
static void fill_scatterlist(struct scatterlist *list, u8 *data, u32 bytes, u32 segments)
{
	u32 part, i;

	segments = clamp(bytes / 2, 1U, segments);
	part = (bytes / segments - 1) | 1;
	sg_init_table(list, segments);
	for (i = 0; i < segments - 1; i++, data += part, bytes -= part)
		sg_set_buf(&list[i], data, part);
	sg_set_buf(&list[i], data, bytes);
}

static void fill_update_lists(struct mb_call *call, const struct mb_message *message)
{
	u32 update_bytes = call->params->update_bytes, offset;

	call->updates_end = call->updates;
	for (offset = 0; call->updates && offset < message->bytes; offset += update_bytes)
		sg_init_one(call->updates_end++, message->data + offset,
			    min(update_bytes, message->bytes - offset));
}

static void bind_message(struct mb_call *call, const struct mb_message *message)
{
	const struct mb_crypto_params *params = call->params;
	u32 tag_bytes = call->transform->tag_bytes, header_bytes = params->header_bytes;

	call->bound = message;
	if (mb_api_is_hash(params->api)) {
		call->input_bytes = message->bytes;
		call->output_bytes = tag_bytes;
		if (params->api == MACBENCH_API_AHASH) {
			fill_scatterlist(call->source, message->data, message->bytes,
					 params->segments);
			fill_update_lists(call, message);
		}
		return;
	}
	call->input_bytes = message->bytes + (call->decrypt ? tag_bytes : 0);
	call->output_bytes = message->bytes - header_bytes + (call->decrypt ? 0 : tag_bytes);
	call->checked_bytes =
		min(call->output_bytes, max_t(u32, ALIGN(tag_bytes, 8), MIN_CHECKED_BYTES));
	/* The library takes the associated data separately. */
	if (params->api == MACBENCH_API_LIB_AEAD) {
		fill_scatterlist(call->destination, call->output,
				 message->bytes - header_bytes + tag_bytes, params->segments);
		return;
	}
	if (!params->in_place)
		fill_scatterlist(call->source, message->data, call->input_bytes, params->segments);
	fill_scatterlist(call->destination, call->buffer, message->bytes + tag_bytes,
			 params->segments);
}

void mb_call_generate_input(const struct mb_call *call, u8 *data, u32 bytes,
			    struct rnd_state *random)
{
	u32 header_bytes = call->params->header_bytes, iv_bytes = call->transform->iv_bytes;

	prandom_bytes_state(random, data, bytes);
	data[0] &= 0x7f; /* VMAC rejects other nonces */
	/* As in ESP. Drivers of the rfc4106 family read this copy of the IV or the request's. */
	if (header_bytes >= iv_bytes)
		memcpy(data + header_bytes - iv_bytes, call->initial_iv, iv_bytes);
}

void mb_call_set_cipher_request(struct mb_call *call)
{
	u32 header_bytes = call->params->header_bytes;

	memcpy(call->iv, call->initial_iv, MACBENCH_MAX_IV_SIZE);
	if (call->params->api == MACBENCH_API_AEAD) {
		aead_request_set_callback(call->aead, call->flags, call->callback, call);
		aead_request_set_ad(call->aead, header_bytes);
		aead_request_set_crypt(call->aead, call->source, call->destination,
				       call->input_bytes - header_bytes, call->iv);
	} else if (call->params->api == MACBENCH_API_SKCIPHER) {
		skcipher_request_set_callback(call->skcipher, call->flags, call->callback, call);
		skcipher_request_set_crypt(call->skcipher, call->source, call->destination,
					   call->input_bytes, call->iv);
	}
}

/* Corrupts the previous output, so that a driver that writes nothing fails the check. */
static void arm_cipher(struct mb_call *call, const struct mb_message *message)
{
	if (call->output_bytes)
		call->output[call->output_bytes - 1] ^= 1;
	if (call->params->in_place)
		memcpy(call->buffer, message->data, call->input_bytes);
	mb_call_set_cipher_request(call);
}

/* Drivers and wrappers may leave a request's fields changed, so they are set each time. */
void mb_call_arm(struct mb_call *call, const struct mb_message *message)
{
	if (unlikely(call->bound != message))
		bind_message(call, message);
	if (call->params->api == MACBENCH_API_AHASH) {
		*(u64 *)call->buffer = 0;
		mb_call_set_hash_request(call, call->source, call->input_bytes);
	} else if (!mb_api_is_hash(call->params->api)) {
		arm_cipher(call, message);
	}
}

/* authencesn rearranges the sequence number, and older kernels do so without a bounds check. */
static bool would_overrun(const struct mb_call *call)
{
	u32 tag_bytes = call->transform->tag_bytes;

	return strstr(crypto_tfm_alg_name(call->transform->base), "authencesn(") &&
	       (call->params->header_bytes < 8 || (tag_bytes && tag_bytes < 4));
}

int mb_call_wait(struct mb_call *call, int result, struct mb_job *job)
{
	if (result != -EINPROGRESS && result != -EBUSY)
		return result;
	call->was_asynchronous = true;
	while (!wait_for_completion_timeout(&call->done, MB_STALL_S * HZ))
		mb_job_mark_hung(job);
	/* A request cannot still be pending, whatever a driver reports. */
	return call->request.err == -EBUSY ? -ENOSPC : call->request.err;
}

int mb_call_run(struct mb_call *call, const struct mb_message *message, struct mb_job *job)
{
	unsigned long deadline = jiffies + MB_STALL_S * HZ;
	int result;

	if (would_overrun(call))
		return -EINVAL;
	/* The library does not check this, as the crypto API does. */
	if (mb_transform_needs_key(call->transform))
		return -ENOKEY;
	for (;;) {
		mb_call_arm(call, message);
		result = mb_call_start(call, call->params->api, call->decrypt, message);
		/* Some drivers have no backlog, and drop a request if their queue is full. */
		if ((result != -EAGAIN && result != -ENOSPC) || time_after(jiffies, deadline) ||
		    mb_job_is_stopping(job))
			break;
		usleep_range(RETRY_DELAY_US, 2 * RETRY_DELAY_US);
	}
	return mb_call_wait(call, result, job);
}

static __always_inline u64 compute_checksum(const u8 *data, u32 bytes)
{
	u64 sum = 0;

	for (; bytes >= sizeof(u64); data += sizeof(u64), bytes -= sizeof(u64))
		sum = rol64(sum, 1) + get_unaligned((const u64 *)data);
	while (bytes--)
		sum = rol64(sum, 8) + *data++;
	return sum;
}

u64 mb_call_get_tag_checksum(const struct mb_call *call)
{
	if (mb_api_is_hash(call->params->api))
		return mb_fold_words((const u64 *)call->buffer, MB_DIGEST_WORDS);
	return compute_checksum(call->output + call->output_bytes - call->checked_bytes,
			call->checked_bytes);
}

u64 mb_call_get_checksum(const struct mb_call *call)
{
	return compute_checksum(call->output, call->output_bytes);
}
