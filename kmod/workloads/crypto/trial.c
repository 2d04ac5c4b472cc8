// SPDX-License-Identifier: GPL-2.0-only
#include "workloads/crypto/trial.h"

#include <linux/slab.h>

#include "workloads/crypto/mismatch.h"
#include "workloads/crypto/scatter.h"

/* Init, an update for each segment and final, with an export and import between them. */
#define MAX_STEPS (2 * MACBENCH_MAX_SEGMENTS + 3)
/* The reference rejects some lengths, such as less than a block for XTS. */
#define MAX_LENGTH_ATTEMPTS 100

enum step_kind { CRYPT, DIGEST, INIT, UPDATE, REIMPORT, FINAL, FINUP };

static const char *const step_names[] = {
	"crypt", "digest", "init", "update", "export+import", "final", "finup",
};

struct step {
	enum step_kind kind;
	u32 first_segment, segment_count, bytes;
};

struct mb_trial {
	struct mb_trial_context *context;
	struct mb_call *call;
	struct mb_scatter source, destination;
	struct scatterlist step_list[MACBENCH_MAX_SEGMENTS];
	u8 *state; /* exported, and followed by a guard */

	/* Contiguous copies, each from the header on. For a hash, @sealed is only the tag. */
	u8 *plain, *sealed, *actual;
	u32 message_bytes;
	u8 final_iv[MACBENCH_MAX_IV_SIZE];
	bool is_forged;

	struct step steps[MAX_STEPS];
	u32 step_count, next_step;
	int result;
};

static u32 draw_below(struct mb_trial *trial, u32 limit)
{
	return mb_random_below(&trial->context->random, limit);
}

static bool is_hash(const struct mb_trial *trial)
{
	return mb_api_is_hash(trial->call->params->api);
}

static u32 get_state_bytes(const struct mb_trial *trial)
{
	return is_hash(trial) ? crypto_ahash_statesize(trial->call->transform->ahash) : 0;
}

struct mb_trial *mb_trial_create(struct mb_trial_context *context,
				 const struct mb_transform *transform,
				 const struct mb_crypto_params *params)
{
	u32 bytes = params->header_bytes + context->largest_bytes + MACBENCH_MAX_TAG_SIZE;
	struct mb_trial *trial = kzalloc(sizeof(*trial), GFP_KERNEL);
	struct mb_pool *pool;

	if (!trial)
		return NULL;
	trial->context = context;
	trial->call = mb_call_create(transform, params, 0, false, false);
	if (!trial->call)
		goto fail;
	pool = &trial->call->pool;
	trial->state = mb_pool_get(pool, get_state_bytes(trial) + MB_GUARD_BYTES, 0);
	trial->plain = mb_pool_get(pool, bytes, 0);
	trial->sealed = mb_pool_get(pool, bytes, 0);
	trial->actual = mb_pool_get(pool, bytes, 0);
	if (trial->state && trial->plain && trial->sealed && trial->actual &&
	    mb_scatter_init(&trial->source, pool, bytes) &&
	    mb_scatter_init(&trial->destination, pool, bytes))
		return trial;
fail:
	mb_trial_free(trial);
	return NULL;
}

void mb_trial_free(struct mb_trial *trial)
{
	if (trial)
		mb_call_free(trial->call);
	kfree(trial);
}

/* Sometimes near the wrap of a big-endian counter, where drivers lose the carry. */
static void draw_iv(struct mb_trial *trial)
{
	struct mb_call *call = trial->call;
	u32 bytes = call->transform->iv_bytes, ones_bytes = draw_below(trial, bytes);

	prandom_bytes_state(&trial->context->random, call->initial_iv, bytes);
	if (bytes && !draw_below(trial, 4))
		memset(call->initial_iv + bytes - 1 - ones_bytes, 0xff, ones_bytes);
	if (call->params->api == MACBENCH_API_AEAD)
		call->initial_iv[0] = MB_CCM_FLAGS;
}

/* Often a multiple of the block size, or 1 more or less. */
static u32 draw_payload_bytes(struct mb_trial *trial)
{
	u32 block_bytes = crypto_tfm_alg_blocksize(trial->call->transform->base) ?: 1;
	u32 largest_bytes = trial->context->largest_bytes;
	u32 bytes = draw_below(trial, largest_bytes + 1);

	if (draw_below(trial, 2))
		bytes = rounddown(bytes, block_bytes);
	if (!draw_below(trial, 4))
		bytes += draw_below(trial, 2) ? 1 : -1;
	return min(bytes, largest_bytes);
}

/* Fills @plain with a random message, and @sealed with the reference's output. */
static int draw_message(struct mb_trial *trial)
{
	struct mb_call *reference = trial->context->reference;
	u32 header_bytes = trial->call->params->header_bytes;
	struct mb_message message = { .data = trial->plain };
	int err = -EINVAL, i;

	draw_iv(trial);
	memcpy(reference->initial_iv, trial->call->initial_iv, MACBENCH_MAX_IV_SIZE);
	for (i = 0; i < MAX_LENGTH_ATTEMPTS && err == -EINVAL; i++) {
		message.bytes = header_bytes + draw_payload_bytes(trial);
		mb_call_generate_input(reference, message.data, message.bytes,
				       &trial->context->random);
		reference->bound = NULL;
		err = mb_call_run(reference, &message, trial->context->job);
	}
	if (err)
		return err;
	trial->message_bytes = message.bytes;
	if (is_hash(trial))
		header_bytes = 0;
	else
		memcpy(trial->final_iv, reference->iv, MACBENCH_MAX_IV_SIZE);
	memcpy(trial->sealed, trial->plain, header_bytes);
	memcpy(trial->sealed + header_bytes, reference->output, reference->output_bytes);
	return 0;
}

static void add_step(struct mb_trial *trial, enum step_kind kind, u32 first_segment,
		     u32 segment_count)
{
	struct step *step = &trial->steps[trial->step_count++];
	u32 i;

	*step = (struct step){ kind, first_segment, segment_count };
	for (i = 0; i < segment_count; i++)
		step->bytes += trial->source.list[first_segment + i].length;
}

/* One digest, or updates that each take some of the source's segments. */
static void draw_hash_steps(struct mb_trial *trial)
{
	u32 total_count = trial->source.segment_count, first, count;
	bool uses_finup = draw_below(trial, 2);

	if (!draw_below(trial, 3)) {
		add_step(trial, DIGEST, 0, total_count);
		return;
	}
	add_step(trial, INIT, 0, 0);
	for (first = 0;; first += count) {
		count = min(1 + draw_below(trial, 3), total_count - first);
		if (!draw_below(trial, 4))
			add_step(trial, REIMPORT, 0, 0);
		if (!count || (uses_finup && first + count == total_count))
			break;
		add_step(trial, UPDATE, first, count);
	}
	add_step(trial, count ? FINUP : FINAL, first, count);
}

static const u8 *get_input(const struct mb_trial *trial)
{
	return trial->call->decrypt ? trial->sealed : trial->plain;
}

static void draw_layout(struct mb_trial *trial)
{
	struct rnd_state *random = &trial->context->random;
	struct mb_call *call = trial->call;
	u32 tag_bytes = call->transform->tag_bytes;
	u32 sealed_bytes = trial->message_bytes + tag_bytes;
	bool in_place = !is_hash(trial) && draw_below(trial, 2);

	call->input_bytes = call->decrypt ? sealed_bytes : trial->message_bytes;
	mb_scatter_randomize(&trial->source, in_place ? sealed_bytes : call->input_bytes, random);
	sg_copy_from_buffer(trial->source.list, trial->source.segment_count, get_input(trial),
			    call->input_bytes);
	/* With room for a tag even when decrypting, which authencesn has written to. */
	mb_scatter_randomize(&trial->destination, is_hash(trial) ? 0 : sealed_bytes, random);
	call->source = trial->source.list;
	call->destination = in_place ? call->source : trial->destination.list;
}

int mb_trial_randomize(struct mb_trial *trial)
{
	struct mb_call *call = trial->call;
	u32 tag_bytes = call->transform->tag_bytes;
	int err = draw_message(trial);

	if (err)
		return err;
	call->decrypt = !is_hash(trial) && draw_below(trial, 2);
	trial->is_forged = call->decrypt && tag_bytes && !draw_below(trial, 4);
	if (trial->is_forged) {
		u32 bit = draw_below(trial, tag_bytes * BITS_PER_BYTE);

		trial->sealed[trial->message_bytes + bit / BITS_PER_BYTE] ^=
			BIT(bit % BITS_PER_BYTE);
	}
	draw_layout(trial);

	trial->step_count = trial->next_step = trial->result = 0;
	memset(trial->state, MB_GUARD_VALUE, get_state_bytes(trial) + MB_GUARD_BYTES);
	if (is_hash(trial)) {
		memset(call->buffer, MB_GUARD_VALUE, MACBENCH_MAX_TAG_SIZE);
		draw_hash_steps(trial);
	} else {
		add_step(trial, CRYPT, 0, 0);
	}
	return 0;
}

/* A driver must not rely on what an earlier request left in the context. */
static void poison_request_context(struct mb_call *call)
{
	memset(ahash_request_ctx(call->ahash), MB_GUARD_VALUE,
	       crypto_ahash_reqsize(call->transform->ahash));
}

static int export_and_import(struct mb_trial *trial)
{
	int err = crypto_ahash_export(trial->call->ahash, trial->state);

	poison_request_context(trial->call);
	return err ?: crypto_ahash_import(trial->call->ahash, trial->state);
}

static int start_hash_step(struct mb_trial *trial, const struct step *step)
{
	struct mb_call *call = trial->call;
	struct scatterlist *segments = &trial->source.list[step->first_segment];
	u32 i;

	sg_init_table(trial->step_list, step->segment_count ?: 1);
	for (i = 0; i < step->segment_count; i++)
		sg_set_buf(&trial->step_list[i], sg_virt(&segments[i]), segments[i].length);
	mb_call_set_hash_request(call, step->segment_count ? trial->step_list : NULL, step->bytes);

	switch (step->kind) {
	case DIGEST:
		poison_request_context(call);
		return crypto_ahash_digest(call->ahash);
	case INIT:
		poison_request_context(call);
		return crypto_ahash_init(call->ahash);
	case UPDATE:
		return crypto_ahash_update(call->ahash);
	case REIMPORT:
		return export_and_import(trial);
	case FINUP:
		return crypto_ahash_finup(call->ahash);
	default:
		return crypto_ahash_final(call->ahash);
	}
}

static bool has_next_step(const struct mb_trial *trial)
{
	return !trial->result && trial->next_step < trial->step_count;
}

void mb_trial_submit(struct mb_trial *trial)
{
	struct mb_call *call = trial->call;
	const struct step *step = &trial->steps[trial->next_step];

	if (!has_next_step(trial))
		return;
	trial->next_step++;
	if (step->kind == CRYPT) {
		mb_call_set_cipher_request(call);
		trial->result = mb_call_start(call, call->params->api, call->decrypt, NULL);
	} else {
		trial->result = start_hash_step(trial, step);
	}
}

bool mb_trial_wait(struct mb_trial *trial)
{
	trial->result = mb_call_wait(trial->call, trial->result, trial->context->job);
	return has_next_step(trial);
}

static bool start_wrong_output_report(struct mb_job *job)
{
	mb_job_check_error(job, "an operation", MB_WRONG_OUTPUT);
	return mb_job_claim_details(job);
}

/* @name is that of the buffer, or NULL for the output. */
static void compare_bytes(struct mb_job *job, const char *name, const u8 *expected,
			  const u8 *actual, u32 bytes)
{
	if (!memcmp(expected, actual, bytes) || !start_wrong_output_report(job))
		return;
	if (name)
		mb_job_add_details(job, " in %s", name);
	mb_job_add_difference(job, expected, actual, bytes);
}

static const u8 *gather_bytes(struct mb_trial *trial, struct scatterlist *list, u32 bytes)
{
	sg_copy_to_buffer(list, sg_nents(list), trial->actual, bytes);
	return trial->actual;
}

/* CTS and the callers that chain requests continue from the IV that these modes leave. */
static bool must_update_iv(const struct mb_transform *transform)
{
	const char *name = crypto_tfm_alg_name(transform->base);

	return str_has_prefix(name, "cbc(") || str_has_prefix(name, "ctr(");
}

static void compare_output(struct mb_trial *trial)
{
	struct mb_job *job = trial->context->job;
	struct mb_call *call = trial->call;
	u32 header_bytes = call->params->header_bytes, tag_bytes = call->transform->tag_bytes;
	u32 bytes = trial->message_bytes + (call->decrypt ? 0 : tag_bytes);

	if (is_hash(trial)) {
		compare_bytes(job, NULL, trial->sealed, call->buffer, tag_bytes);
		return;
	}
	compare_bytes(job, NULL, (call->decrypt ? trial->plain : trial->sealed) + header_bytes,
		      gather_bytes(trial, call->destination, bytes) + header_bytes,
		      bytes - header_bytes);
	if (must_update_iv(call->transform))
		compare_bytes(job, "the IV", trial->final_iv, call->iv, call->transform->iv_bytes);
}

/* Returns the name of the buffer whose limits the driver exceeded, or NULL. */
static const char *find_overrun(const struct mb_trial *trial)
{
	u32 tag_bytes = trial->call->transform->tag_bytes;

	if (!mb_scatter_has_intact_guards(&trial->source) ||
	    !mb_scatter_has_intact_guards(&trial->destination))
		return "scatterlist";
	if (memchr_inv(trial->state + get_state_bytes(trial), MB_GUARD_VALUE, MB_GUARD_BYTES))
		return "exported state";
	if (is_hash(trial) && memchr_inv(trial->call->buffer + tag_bytes, MB_GUARD_VALUE,
					 MACBENCH_MAX_TAG_SIZE - tag_bytes))
		return "digest";
	return NULL;
}

static void check_buffers(struct mb_trial *trial)
{
	struct mb_job *job = trial->context->job;
	const char *overrun = find_overrun(trial);
	struct mb_call *call = trial->call;

	if (overrun && start_wrong_output_report(job))
		mb_job_add_details(job, ": the driver wrote outside the %s", overrun);
	if (call->source != call->destination)
		compare_bytes(job, "the source, which must not change", get_input(trial),
			      gather_bytes(trial, call->source, call->input_bytes),
			      call->input_bytes);
}

static void describe_trial(const struct mb_trial *trial)
{
	struct mb_job *job = trial->context->job;
	const struct mb_call *call = trial->call;
	u32 i;

	mb_describe_call(job, call, trial->message_bytes);
	if (call->transform->iv_bytes)
		mb_job_add_details(job, ", IV %*phN", call->transform->iv_bytes, call->initial_iv);
	for (i = 0; is_hash(trial) && i < trial->next_step; i++) {
		const struct step *step = &trial->steps[i];

		mb_job_add_details(job, "%s %s", i ? "" : ", calls", step_names[step->kind]);
		if (step->segment_count)
			mb_job_add_details(job, "(%u)", step->bytes);
	}
}

bool mb_trial_check(struct mb_trial *trial)
{
	struct mb_job *job = trial->context->job;
	int result = trial->result;

	/* Some drivers have no backlog, and drop a request if their queue is full. */
	if (result == -EAGAIN || result == -ENOSPC)
		return false;
	if (result && result != -EBADMSG)
		mb_job_check_error(job, "an operation", result);
	else if (trial->is_forged != !!result && start_wrong_output_report(job))
		mb_describe_wrong_verdict(job, trial->is_forged);
	else if (!result)
		compare_output(trial);
	check_buffers(trial);
	if (mb_job_is_stopping(job))
		describe_trial(trial);
	return true;
}
