// SPDX-License-Identifier: GPL-2.0-only
#include "workloads/crypto/query.h"

#include <crypto/algapi.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "workloads/crypto/profile.h"
#include "workloads/crypto/proxy.h"

#define SYMBOL_BYTES 96
/* Above any driver's priority. */
#define RAISED_PRIORITY 1000000

struct mb_query {
	struct mb_job job;
	struct mb_crypto_params params;
	bool computes, profiles, no_simd, raises_priority;
	u8 iv[MACBENCH_MAX_IV_SIZE];
	u32 given_iv_bytes;

	char name[CRYPTO_MAX_ALG_NAME], driver[CRYPTO_MAX_ALG_NAME], module[MODULE_NAME_LEN];
	u32 alg_flags, block_bytes, tag_bytes, iv_bytes;
	int priority;
	bool needs_key, simd_optional;
	struct mb_transform raised; /* holds the instance of MB_PUBLIC_TEMPLATE */
	struct mb_profile profile;

	u32 input_bytes, output_bytes;
	u8 data[]; /* the input, which the output overwrites */
};

static int check_request(struct mb_query *query, u32 trailer_bytes)
{
	if (query->given_iv_bytes != query->iv_bytes)
		return mb_job_fail(&query->job, MACBENCH_STATUS_BAD_PARAMETER,
				   "the IV has %u bytes, expected %u", query->given_iv_bytes,
				   query->iv_bytes);
	if (query->input_bytes < query->params.header_bytes + trailer_bytes)
		return mb_job_fail(&query->job, MACBENCH_STATUS_BAD_PARAMETER,
				   "the input of %u bytes is shorter than its header and tag",
				   query->input_bytes);
	if (query->no_simd && !query->simd_optional)
		return mb_job_fail(&query->job, MACBENCH_STATUS_BAD_PARAMETER,
				   "driver %s has no path without SIMD", query->driver);
	return 0;
}

static void run_operation(struct mb_query *query, const struct mb_transform *transform)
{
	bool decrypt = query->params.operation == MACBENCH_OP_DECRYPT;
	u32 trailer_bytes = decrypt ? transform->tag_bytes : 0;
	struct mb_message message = { .bytes = query->input_bytes - trailer_bytes };
	struct mb_job *job = &query->job;
	struct mb_call *call;
	int err = -ENOMEM;

	if (mb_transform_check_operation(transform, &query->params, job) ||
	    check_request(query, trailer_bytes))
		return;
	call = mb_call_create(transform, &query->params, message.bytes, decrypt, false);
	if (call)
		message.data =
			mb_pool_get(&call->pool, query->input_bytes, query->params.misalign_bytes);
	if (message.data) {
		memcpy(message.data, query->data, query->input_bytes);
		memcpy(call->initial_iv, query->iv, sizeof(query->iv));
		err = mb_call_run(call, &message, job);
	}
	if (query->profiles && (!err || err == -EBADMSG))
		err = mb_profile_call(&query->profile, call, &message, query->no_simd, job);
	if (!err) {
		memcpy(query->data, call->output, call->output_bytes);
		query->output_bytes = call->output_bytes;
	} else if (err == -EBADMSG) {
		mb_job_fail(job, MACBENCH_STATUS_WRONG_OUTPUT, "the driver rejects the tag");
	} else if (err == -EOPNOTSUPP && query->no_simd) {
		mb_job_fail(job, MACBENCH_STATUS_BAD_PARAMETER,
			    "driver %s uses SIMD even while it is disabled", query->driver);
	} else {
		mb_job_fail(job,
			    err == -EINVAL ? MACBENCH_STATUS_BAD_PARAMETER : MACBENCH_STATUS_ERROR,
			    "an operation failed with %pe", ERR_PTR(err));
	}
	mb_call_free(call);
}

static void describe_driver(struct mb_query *query, const struct mb_transform *transform)
{
	const struct crypto_alg *alg = transform->base->__crt_alg;

	mb_copy_public_name(query->name, alg->cra_name);
	mb_copy_public_name(query->driver, alg->cra_driver_name);
	strscpy(query->module, module_name(alg->cra_module), sizeof(query->module));
	query->params.api = transform->api;
	query->alg_flags = alg->cra_flags;
	query->block_bytes = alg->cra_blocksize;
	query->priority = alg->cra_priority;
	query->tag_bytes = transform->tag_bytes;
	query->iv_bytes = transform->iv_bytes;
	query->needs_key = query->params.keyed || mb_transform_needs_key(transform);
	query->simd_optional = mb_transform_is_simd_optional(transform);
}

/*
 * The instance is registered at priority 0 and raised afterwards, because registering it above
 * other drivers would unregister the instances that are built on those.
 */
static void raise_priority(struct mb_query *query, const struct mb_transform *transform)
{
	char name[CRYPTO_MAX_ALG_NAME + sizeof(MB_PUBLIC_TEMPLATE "()")];

	snprintf(name, sizeof(name), MB_PUBLIC_TEMPLATE "(%s)",
		 mb_transform_get_driver_name(transform));
	if (!mb_transform_open(&query->raised, name, &query->params, NULL, &query->job))
		WRITE_ONCE(query->raised.base->__crt_alg->cra_priority, RAISED_PRIORITY);
}

static void run_query(struct mb_job *job)
{
	struct mb_query *query = container_of(job, struct mb_query, job);
	struct mb_crypto_params *params = &query->params;
	struct mb_transform transform;

	if (!mb_transform_open(&transform, params->algorithm, params,
			       params->keyed ? params->fixed_key : NULL, job)) {
		describe_driver(query, &transform);
		if (query->computes)
			run_operation(query, &transform);
		if (query->raises_priority)
			raise_priority(query, &transform);
	}
	mb_transform_close(&transform);
}

static int put_flag(struct sk_buff *reply, int type, bool is_set)
{
	return is_set ? nla_put_flag(reply, type) : 0;
}

static int put_profile(struct sk_buff *reply, const struct mb_profile *profile)
{
	char symbol[SYMBOL_BYTES];
	u32 i;

	for (i = 0; i < profile->sample_count; i++) {
		snprintf(symbol, sizeof(symbol), "%ps", (void *)profile->addresses[i]);
		if (nla_put_string(reply, MACBENCH_A_RESULT_SYMBOL, symbol))
			return -EMSGSIZE;
	}
	return nla_put_u32(reply, MACBENCH_A_RESULT_SIMD_SAMPLES, profile->simd_sample_count);
}

static int put_query(const struct mb_job *job, struct sk_buff *reply)
{
	const struct mb_query *query = container_of(job, struct mb_query, job);
	u32 flags = query->alg_flags;

	if (nla_put_string(reply, MACBENCH_A_RESULT_ALGORITHM, query->name) ||
	    nla_put_string(reply, MACBENCH_A_RESULT_DRIVER, query->driver) ||
	    nla_put_string(reply, MACBENCH_A_RESULT_MODULE, query->module) ||
	    nla_put_u32(reply, MACBENCH_A_RESULT_API, query->params.api) ||
	    nla_put_s32(reply, MACBENCH_A_RESULT_PRIORITY, query->priority) ||
	    put_flag(reply, MACBENCH_A_RESULT_ASYNC, flags & CRYPTO_ALG_ASYNC) ||
	    put_flag(reply, MACBENCH_A_RESULT_MAY_FALL_BACK, flags & CRYPTO_ALG_NEED_FALLBACK) ||
	    put_flag(reply, MACBENCH_A_RESULT_NEEDS_KEY, query->needs_key) ||
	    put_flag(reply, MACBENCH_A_RESULT_SIMD_OPTIONAL, query->simd_optional) ||
	    nla_put_u32(reply, MACBENCH_A_RESULT_TAG_SIZE, query->tag_bytes) ||
	    nla_put_u32(reply, MACBENCH_A_RESULT_IV_SIZE, query->iv_bytes) ||
	    nla_put_u32(reply, MACBENCH_A_RESULT_BLOCK_SIZE, query->block_bytes))
		return -EMSGSIZE;
	if (query->profiles)
		return put_profile(reply, &query->profile);
	return query->computes ?
		       nla_put(reply, MACBENCH_A_RESULT_OUTPUT, query->output_bytes, query->data) :
		       0;
}

static size_t get_query_bytes(u32 input_bytes)
{
	return sizeof(struct mb_query) + input_bytes + MACBENCH_MAX_TAG_SIZE;
}

static void free_query(struct mb_job *job)
{
	struct mb_query *query = container_of(job, struct mb_query, job);

	/* Transforms that were allocated from the instance keep working. */
	if (query->raised.any)
		crypto_unregister_instance(crypto_tfm_alg_instance(query->raised.base));
	mb_transform_close(&query->raised);
	kvfree_sensitive(query, get_query_bytes(query->input_bytes));
}

static const struct mb_job_ops query_ops = {
	.work = run_query,
	.put = put_query,
	.free = free_query,
};

size_t mb_query_output_bytes(const struct mb_job *job)
{
	const struct mb_query *query;

	if (!job || job->ops != &query_ops)
		return 0;
	query = container_of(job, struct mb_query, job);
	return query->profiles ? MB_PROFILE_SAMPLES * nla_total_size(SYMBOL_BYTES) :
				 query->input_bytes + MACBENCH_MAX_TAG_SIZE;
}

static int parse_query(struct mb_query *query, struct genl_info *info)
{
	const struct nlattr *iv = info->attrs[MACBENCH_A_JOB_IV];
	int err = mb_crypto_params_parse(&query->params, info);
	enum macbench_op operation = query->params.operation;

	if (err)
		return err;
	if (iv)
		query->given_iv_bytes = nla_memcpy(query->iv, iv, sizeof(query->iv));
	query->raises_priority = info->attrs[MACBENCH_A_JOB_PREFERRED];
	query->computes = info->attrs[MACBENCH_A_JOB_OPERATION];
	query->profiles = info->attrs[MACBENCH_A_JOB_PROFILE];
	query->no_simd = info->attrs[MACBENCH_A_JOB_NO_SIMD];
	if (operation != MACBENCH_OP_TAG && operation != MACBENCH_OP_ENCRYPT &&
	    operation != MACBENCH_OP_DECRYPT)
		return mb_reject(info->extack, -EINVAL, "a query can tag, encrypt or decrypt");
	return 0;
}

struct mb_job *mb_query_create(struct genl_info *info)
{
	const struct nlattr *input = info->attrs[MACBENCH_A_JOB_INPUT];
	u32 input_bytes = input ? nla_len(input) : 0;
	struct mb_query *query = kvzalloc(get_query_bytes(input_bytes), GFP_KERNEL);
	int err;

	if (!query)
		return ERR_PTR(-ENOMEM);
	mb_job_setup(&query->job, &query_ops);
	query->input_bytes = input_bytes;
	if (input)
		memcpy(query->data, nla_data(input), input_bytes);
	err = parse_query(query, info);
	if (err)
		mb_job_put(&query->job);
	return err ? ERR_PTR(err) : &query->job;
}
