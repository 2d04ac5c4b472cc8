// SPDX-License-Identifier: GPL-2.0-only
#include "workloads/crypto/stress.h"

#include <linux/slab.h>

#include "workloads/crypto/trial.h"

/* A round has this many keys, and a batch of concurrent trials under each. */
#define BATCHES_PER_ROUND 8
#define MAX_DEPTH 16
#define MAX_HEADER_BYTES 4096

struct mb_stress {
	struct mb_job job;
	struct mb_crypto_params params, reference_params;
	struct mb_transform transform, reference;
	struct mb_trial_context context;
	u8 key[MACBENCH_MAX_KEY_SIZE];
	struct mb_trial *trials[MAX_DEPTH];
	u32 depth, compared_count;
};

/* Mostly packets, and now and then more than a 16-bit length field holds. */
static const u32 largest_sizes[] = { 80, 80, 300, 300, 1600, 1600, 9000, 70000 };

static int open_transforms(struct mb_stress *stress)
{
	struct mb_crypto_params *params = &stress->params, *reference = &stress->reference_params;
	struct mb_job *job = &stress->job;
	int err = mb_transform_open(&stress->transform, params->algorithm, params, NULL, job) ?:
			  mb_transform_open(&stress->reference, reference->algorithm, reference,
					    NULL, job);

	if (err)
		return err;
	params->operation = mb_api_is_hash(params->api) ? MACBENCH_OP_TAG : MACBENCH_OP_ENCRYPT;
	return mb_transform_check_reference(&stress->transform, &stress->reference, job) ?:
		       mb_transform_check_operation(&stress->transform, params, job);
}

static int create_trials(struct mb_stress *stress)
{
	struct mb_trial_context *context = &stress->context;
	u32 i;

	context->job = &stress->job;
	mb_random_init(&context->random, stress->params.seed, 0);
	stress->depth = 1 << mb_random_below(&context->random, ilog2(MAX_DEPTH) + 1);
	context->largest_bytes =
		largest_sizes[mb_random_below(&context->random, ARRAY_SIZE(largest_sizes))];
	context->reference =
		mb_call_create(&stress->reference, &stress->reference_params,
			       stress->params.header_bytes + context->largest_bytes, false, false);
	if (!context->reference)
		return -ENOMEM;
	for (i = 0; i < stress->depth; i++) {
		stress->trials[i] = mb_trial_create(context, &stress->transform, &stress->params);
		if (!stress->trials[i])
			return -ENOMEM;
	}
	return 0;
}

static int set_random_key(struct mb_stress *stress)
{
	u32 key_bytes = stress->params.key_bytes;
	int err;

	if (!stress->params.keyed)
		return 0;
	mb_generate_key(stress->key, &stress->params, &stress->context.random);
	err = mb_transform_set_key(&stress->reference, stress->key, key_bytes);
	if (err)
		return mb_job_check_error(&stress->job, "setting the reference's key", err);
	err = mb_transform_set_key(&stress->transform, stress->key, key_bytes);
	if (err)
		return mb_job_fail(&stress->job, MACBENCH_STATUS_ERROR,
				   "a key of %u bytes, which the reference accepts, fails with %pe",
				   key_bytes, ERR_PTR(err));
	return 0;
}

/* Submits the next request of every trial, then waits for all. Returns whether any continues. */
static bool run_step(struct mb_stress *stress)
{
	bool any_continues = false;
	u32 i;

	for (i = 0; i < stress->depth; i++)
		mb_trial_submit(stress->trials[i]);
	for (i = 0; i < stress->depth; i++)
		any_continues |= mb_trial_wait(stress->trials[i]);
	cond_resched();
	return any_continues;
}

static void run_batch(struct mb_stress *stress)
{
	struct mb_job *job = &stress->job;
	u32 i;

	if (set_random_key(stress))
		return;
	for (i = 0; i < stress->depth; i++) {
		if (mb_job_check_error(job, "the reference", mb_trial_randomize(stress->trials[i])))
			return;
		cond_resched();
	}
	while (run_step(stress) && !mb_job_is_stopping(job))
		;
	for (i = 0; i < stress->depth && !mb_job_is_stopping(job); i++) {
		stress->compared_count += mb_trial_check(stress->trials[i]);
		if (mb_job_is_stopping(job))
			mb_job_add_details(job, ", depth %u", stress->depth);
	}
}

static void run_round(struct mb_job *job)
{
	struct mb_stress *stress = container_of(job, struct mb_stress, job);
	u32 i;

	mb_job_check_error(job, "preparing the round",
			   open_transforms(stress) ?: create_trials(stress));
	for (i = 0; i < BATCHES_PER_ROUND && !mb_job_is_stopping(job); i++)
		run_batch(stress);
	for (i = 0; i < stress->depth; i++)
		mb_trial_free(stress->trials[i]);
	mb_call_free(stress->context.reference);
	mb_transform_close(&stress->reference);
	mb_transform_close(&stress->transform);
}

static int put_count(const struct mb_job *job, struct sk_buff *reply)
{
	const struct mb_stress *stress = container_of(job, struct mb_stress, job);

	return nla_put_u64_64bit(reply, MACBENCH_A_RESULT_COUNT, stress->compared_count,
				 MACBENCH_A_RESULT_PAD);
}

static void free_stress(struct mb_job *job)
{
	kfree_sensitive(container_of(job, struct mb_stress, job));
}

static const struct mb_job_ops stress_ops = {
	.work = run_round,
	.put = put_count,
	.free = free_stress,
};

static int parse_stress(struct mb_stress *stress, struct genl_info *info)
{
	const struct nlattr *reference = info->attrs[MACBENCH_A_JOB_REFERENCE];
	int err = mb_crypto_params_parse(&stress->params, info);

	if (err)
		return err;
	if (stress->params.api < MACBENCH_API_AHASH || stress->params.api > MACBENCH_API_SKCIPHER)
		return mb_reject(info->extack, -EINVAL, "api must be ahash, aead or skcipher");
	if (stress->params.header_bytes > MAX_HEADER_BYTES)
		return mb_reject(info->extack, -EINVAL,
				 "the limit on header-size is " __stringify(MAX_HEADER_BYTES));
	stress->reference_params = stress->params;
	if (reference)
		nla_strscpy(stress->reference_params.algorithm, reference, CRYPTO_MAX_ALG_NAME);
	return 0;
}

struct mb_job *mb_stress_create(struct genl_info *info)
{
	struct mb_stress *stress = kzalloc(sizeof(*stress), GFP_KERNEL);
	int err;

	if (!stress)
		return ERR_PTR(-ENOMEM);
	mb_job_setup(&stress->job, &stress_ops);
	err = parse_stress(stress, info);
	if (err)
		mb_job_put(&stress->job);
	return err ? ERR_PTR(err) : &stress->job;
}
