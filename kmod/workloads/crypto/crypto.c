// SPDX-License-Identifier: GPL-2.0-only
/* Any hash, AEAD or cipher mode of the crypto API or the library: a run's keys and calls. */
#include <linux/slab.h>

#include "workloads/crypto/operations.h"
#include "workloads/crypto/messages.h"
#include "workloads/crypto/mismatch.h"
#include "workloads/crypto/proxy.h"

/* A request with its context and scatterlists, with a margin. */
#define CALL_BYTES SZ_4K

struct crypto_run {
	/* Sessions allocate their own transforms of these drivers, or share the first. */
	struct mb_transform transform, reference;
	struct mb_crypto_params reference_params;
	u8 key[MACBENCH_MAX_KEY_SIZE];
};

struct crypto_session {
	struct mb_transform transform;
	struct mb_ring ring;
	struct mb_keys keys;
	u32 call_count;
	struct mb_call *calls[];
};

static u64 get_session_bytes(const struct mb_params *params)
{
	u32 largest_bytes = params->crypto.header_bytes + params->largest_bytes;
	u64 update_count = mb_count_update_lists(&params->crypto, largest_bytes);
	u64 call_bytes = CALL_BYTES + update_count * sizeof(struct scatterlist);

	if (!mb_api_is_hash(params->crypto.api))
		call_bytes += largest_bytes;
	/* The reference has two calls of its own during setup. */
	return mb_ring_get_max_bytes(params) + (params->depth + 2) * call_bytes;
}

/* The reference computes the expected outputs, from one aligned buffer and out of place. */
static int open_reference(struct mb_workload *workload, struct crypto_run *run)
{
	const struct mb_params *params = workload->params;
	int err;

	run->reference_params = params->crypto;
	run->reference_params.segments = 1;
	run->reference_params.in_place = false;
	err = mb_transform_open(&run->reference,
				*params->reference ? params->reference :
						     mb_transform_get_driver_name(&run->transform),
				&run->reference_params, NULL, workload->job);
	return err ?: mb_transform_check_reference(&run->transform, &run->reference, workload->job);
}

static int prepare_run(struct mb_workload *workload)
{
	struct mb_crypto_params *crypto = &workload->params->crypto;
	struct crypto_run *run = kzalloc(sizeof(*run), GFP_KERNEL);
	struct mb_job *job = workload->job;
	struct rnd_state random;
	int err;

	if (!run)
		return -ENOMEM;
	workload->data = run;
	/* The sessions have the streams below this one. */
	mb_random_init(&random, crypto->seed, MACBENCH_MAX_SESSIONS);
	mb_generate_key(run->key, crypto, &random);
	err = mb_transform_open(&run->transform, crypto->algorithm, crypto,
				crypto->keyed ? run->key : NULL, job) ?:
		      mb_transform_check_operation(&run->transform, crypto, job);
	if (err)
		return err;
	mb_copy_public_name(workload->driver, mb_transform_get_driver_name(&run->transform));
	if (!crypto->keyed &&
	    (crypto->operation == MACBENCH_OP_KEY || mb_transform_needs_key(&run->transform)))
		return mb_job_fail(job, MACBENCH_STATUS_BAD_KEY, "no key size is given");
	if (workload->params->no_simd && !mb_transform_is_simd_optional(&run->transform))
		return mb_job_fail(job, MACBENCH_STATUS_BAD_PARAMETER,
				   "driver %s has no path without SIMD", workload->driver);
	if (crypto->update_bytes && (!mb_api_is_hash(run->transform.api) || crypto->segments > 1))
		return mb_job_fail(job, MACBENCH_STATUS_BAD_PARAMETER,
				   "update-size needs a hash and 1 segment");
	crypto->api = run->transform.api;
	crypto->tag_bytes = crypto->tag_bytes ?: run->transform.tag_bytes;
	if (mb_api_is_lib(crypto->api))
		workload->operation =
			mb_lib_select_operation(run->transform.lib->function, crypto->operation);
	else
		workload->operation = mb_crypto_select_operation(crypto, run->transform.tag_bytes);
	return open_reference(workload, run);
}

static void release_run(struct mb_workload *workload)
{
	struct crypto_run *run = workload->data;

	if (!run)
		return;
	mb_transform_close(&run->reference);
	mb_transform_close(&run->transform);
	kfree_sensitive(run);
}

static int generate_keys(struct mb_keys *keys, struct mb_context *context, const u8 *shared_key)
{
	const struct mb_params *params = context->workload->params;
	const struct mb_crypto_params *crypto = &params->crypto;
	int i;

	if (!crypto->keyed)
		return 0;
	for (i = 0; i < (crypto->operation == MACBENCH_OP_KEY ? 2 : 1); i++) {
		keys->key[i] =
			kmemdup(shared_key, crypto->key_bytes + !crypto->key_bytes, GFP_KERNEL);
		if (!keys->key[i])
			return -ENOMEM;
		if (!params->shared)
			mb_generate_key(keys->key[i], crypto, &context->random);
	}
	return 0;
}

static int open_session_reference(struct mb_transform *reference, struct mb_workload *workload,
				  const u8 *key)
{
	struct crypto_run *run = workload->data;

	return mb_transform_open(reference, mb_transform_get_driver_name(&run->reference),
				 &run->reference_params, key, workload->job);
}

static int create_ring(struct mb_context *context, struct crypto_session *session)
{
	struct crypto_run *run = context->workload->data;
	struct mb_transform reference;
	int err;

	err = open_session_reference(&reference, context->workload, session->keys.key[0]) ?:
		      mb_ring_fill(&session->ring, context, &run->reference_params, &reference,
				   session->keys.key[1]);
	mb_transform_close(&reference);
	session->keys.first = session->ring.messages;
	context->cursor = session->ring.messages;
	return err;
}

static int create_calls(struct mb_context *context, struct crypto_session *session,
		      const struct mb_transform *transform)
{
	const struct mb_params *params = context->workload->params;
	const struct mb_crypto_params *crypto = &params->crypto;
	bool decrypt =
		crypto->operation == MACBENCH_OP_DECRYPT || crypto->operation == MACBENCH_OP_FORGED;

	while (session->call_count < params->depth) {
		struct mb_call *call = mb_call_create(
			transform, crypto, crypto->header_bytes + params->largest_bytes, decrypt,
			crypto->operation != MACBENCH_OP_KEY);

		if (!call)
			return -ENOMEM;
		call->keys = &session->keys;
		session->calls[session->call_count++] = call;
		mb_context_add_request(context, &call->request);
		if (mb_job_is_stopping(context->workload->job))
			return -ECANCELED;
		cond_resched();
	}
	return 0;
}

static int open_session(struct mb_context *context)
{
	struct mb_workload *workload = context->workload;
	struct crypto_run *run = workload->data;
	struct crypto_session *session =
		kzalloc(struct_size(session, calls, workload->params->depth), GFP_KERNEL);
	int err;

	if (!session)
		return -ENOMEM;
	context->data = session;
	mb_ring_init(&session->ring, workload->params);
	err = generate_keys(&session->keys, context, run->key) ?: create_ring(context, session);
	if (err || workload->params->shared)
		return err ?: create_calls(context, session, &run->transform);
	return mb_transform_open(&session->transform, mb_transform_get_driver_name(&run->transform),
				 &workload->params->crypto, session->keys.key[0], workload->job) ?:
		       create_calls(context, session, &session->transform);
}

/* No request is submitted after a wrong output, so @call still holds it. */
static void report_wrong_output(struct mb_workload *workload, const struct mb_call *call)
{
	struct crypto_run *run = workload->data;
	struct mb_transform reference;

	if (!call->wrong_message || !mb_job_claim_details(workload->job))
		return;
	if (!open_session_reference(&reference, workload, mb_get_key(call, call->wrong_message)))
		mb_describe_wrong_output(workload->job, call, &reference, &run->reference_params);
	mb_transform_close(&reference);
	mb_job_add_details(workload->job, "; replay with --seed %u", call->params->seed);
}

static void close_session(struct mb_context *context)
{
	struct crypto_session *session = context->data;

	if (!session)
		return;
	while (session->call_count--) {
		report_wrong_output(context->workload, session->calls[session->call_count]);
		mb_call_free(session->calls[session->call_count]);
	}
	mb_transform_close(&session->transform);
	mb_ring_destroy(&session->ring);
	kfree_sensitive(session->keys.key[0]);
	kfree_sensitive(session->keys.key[1]);
	kfree(session);
}

const struct mb_workload_ops mb_workload_crypto = {
	.get_session_bytes = get_session_bytes,
	.prepare = prepare_run,
	.release = release_run,
	.open = open_session,
	.close = close_session,
};
