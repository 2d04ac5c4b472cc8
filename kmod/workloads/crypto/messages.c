// SPDX-License-Identifier: GPL-2.0-only
#include "workloads/crypto/messages.h"

#include <linux/slab.h>

#include "core/workload.h"

#define WORKING_SET_CHUNK_BYTES SZ_64K

static bool takes_tagged_input(enum macbench_op operation)
{
	return operation == MACBENCH_OP_VERIFY || operation == MACBENCH_OP_DECRYPT ||
	       operation == MACBENCH_OP_FORGED;
}

/* Otherwise the messages are all prefixes of one buffer. */
static bool needs_own_buffers(const struct mb_params *params)
{
	return params->working_set_bytes || takes_tagged_input(params->crypto.operation);
}

static u32 get_buffer_bytes(const struct mb_crypto_params *crypto, u32 payload_bytes)
{
	return crypto->header_bytes + payload_bytes +
	       (takes_tagged_input(crypto->operation) ? MACBENCH_MAX_TAG_SIZE : 0);
}

/* The memory that one round of the sizes spans. */
static u64 get_round_bytes(const struct mb_params *params)
{
	u64 bytes = 0;
	u32 i;

	for (i = 0; i < params->size_count; i++)
		bytes += mb_pool_get_footprint(get_buffer_bytes(&params->crypto, params->sizes[i]),
					   params->crypto.misalign_bytes);
	return bytes;
}

static u64 get_round_count(const struct mb_params *params)
{
	return max_t(u64, DIV64_U64_ROUND_UP(params->working_set_bytes, get_round_bytes(params)), 1);
}

u64 mb_ring_get_max_bytes(const struct mb_params *params)
{
	u64 rounds = get_round_count(params), data = rounds * get_round_bytes(params);

	if (!needs_own_buffers(params))
		data = mb_pool_get_footprint(get_buffer_bytes(&params->crypto, params->largest_bytes),
					 params->crypto.misalign_bytes);
	/* Rounding up to a chunk, a page or a power of two wastes less than it holds. */
	return min(2 * data, data + data / 2 + PAGE_SIZE) +
	       rounds * params->size_count * sizeof(struct mb_message);
}

void mb_ring_init(struct mb_ring *ring, const struct mb_params *params)
{
	*ring = (struct mb_ring){};
	mb_pool_init(&ring->pool, min_t(u64, params->working_set_bytes, WORKING_SET_CHUNK_BYTES));
}

void mb_ring_destroy(struct mb_ring *ring)
{
	kvfree(ring->messages);
	mb_pool_destroy(&ring->pool);
}

static u8 *create_random_buffer(struct mb_ring *ring, struct mb_context *context,
				const struct mb_call *sender, u32 payload_bytes)
{
	const struct mb_crypto_params *crypto = sender->params;
	u32 bytes = get_buffer_bytes(crypto, payload_bytes);
	u8 *data = mb_pool_get(&ring->pool, bytes, crypto->misalign_bytes);

	if (data)
		mb_call_generate_input(sender, data, bytes, &context->random);
	return data;
}

/* Converts a random message into the input of @operation, and records the expected output. */
static int complete_message(struct mb_message *message, enum macbench_op operation,
			    struct mb_call *sender, struct mb_call *receiver, struct mb_job *job)
{
	struct mb_call *expected = sender;
	int err = mb_call_run(sender, message, job);

	if (err)
		return err;
	if (operation == MACBENCH_OP_VERIFY)
		memcpy(message->data + message->bytes, sender->output, sender->output_bytes);
	if (receiver) {
		memcpy(message->data + sender->params->header_bytes, sender->output,
		       sender->output_bytes);
		expected = receiver;
		err = mb_call_run(receiver, message, job);
	}
	if (operation == MACBENCH_OP_FORGED)
		message->data[message->bytes] ^= 1;
	message->tag_checksum = mb_call_get_tag_checksum(expected);
	message->checksum = mb_call_get_checksum(expected);
	return err;
}

static int create_messages(struct mb_ring *ring, struct mb_context *context, struct mb_call *sender,
			 struct mb_call *receiver, const u8 *other_key)
{
	const struct mb_params *params = context->workload->params;
	const struct mb_crypto_params *crypto = &params->crypto;
	struct mb_job *job = context->workload->job;
	u8 *data = NULL;
	int err = 0;
	u32 i;

	for (i = 0; i < ring->count && !err; i++) {
		/* Each session starts at its own index in a mix. */
		u32 payload_bytes = params->sizes[(i + context->index) % params->size_count];
		struct mb_message *message = &ring->messages[i];

		if (mb_job_is_stopping(job))
			return -ECANCELED;
		if (needs_own_buffers(params))
			data = create_random_buffer(ring, context, sender, payload_bytes);
		else if (!data)
			data = create_random_buffer(ring, context, sender, params->largest_bytes);
		if (!data)
			return -ENOMEM;
		message->next = &ring->messages[(i + 1) % ring->count];
		message->data = data;
		message->bytes = crypto->header_bytes + payload_bytes;
		if (other_key && i)
			err = mb_transform_set_key(sender->transform, other_key, crypto->key_bytes);
		err = err ?: complete_message(message, crypto->operation, sender, receiver, job);
		if (err == -EINVAL)
			return mb_job_fail(job, MACBENCH_STATUS_BAD_PARAMETER,
					   "the driver rejects size %u with %u bytes of associated data",
					   payload_bytes, crypto->header_bytes);
		mb_context_report_progress(context);
		cond_resched();
	}
	return err;
}

int mb_ring_fill(struct mb_ring *ring, struct mb_context *context,
		 const struct mb_crypto_params *crypto,
		 const struct mb_transform *reference, const u8 *other_key)
{
	const struct mb_params *params = context->workload->params;
	u64 count = other_key ? 2 : get_round_count(params) * params->size_count;
	u32 largest_bytes = crypto->header_bytes + params->largest_bytes;
	bool decrypts =
		crypto->operation == MACBENCH_OP_DECRYPT || crypto->operation == MACBENCH_OP_FORGED;
	struct mb_call *sender, *receiver = NULL;
	int err = -ENOMEM;

	if (count > INT_MAX / sizeof(*ring->messages))
		return -ENOMEM;
	ring->count = count;
	ring->messages = kvcalloc(count, sizeof(*ring->messages),
				  GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
	sender = mb_call_create(reference, crypto, largest_bytes, false, false);
	if (decrypts)
		receiver = mb_call_create(reference, crypto, largest_bytes, true, false);
	if (ring->messages && sender && (receiver || !decrypts))
		err = create_messages(ring, context, sender, receiver, other_key);
	mb_call_free(sender);
	mb_call_free(receiver);
	return err;
}
