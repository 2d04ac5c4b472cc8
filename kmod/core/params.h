/* SPDX-License-Identifier: GPL-2.0-only */
/* The validated parameters of a job. */
#ifndef MACBENCH_PARAMS_H
#define MACBENCH_PARAMS_H

#include <linux/cpumask.h>
#include <linux/crypto.h>
#include <net/genetlink.h>

#include "core/random.h"
#include "uapi/macbench.h"

/* Sets the extended ACK message to the literal @text and evaluates to @err. */
#define mb_reject(extack, err, text)          \
	({                                    \
		NL_SET_ERR_MSG(extack, text); \
		(err);                        \
	})

/* An algorithm and the layout of its requests. */
struct mb_crypto_params {
	char algorithm[CRYPTO_MAX_ALG_NAME];
	enum macbench_api api;
	enum macbench_op operation;
	u32 header_bytes;
	u32 tag_bytes; /* 0 for the algorithm's maximum */
	u32 segments;
	u32 misalign_bytes;
	u32 update_bytes; /* 0 to hash a message in one call */
	u32 seed;
	bool in_place;
	bool may_backlog;
	bool keyed;
	u32 key_bytes;
	u32 fixed_key_bytes;
	u8 fixed_key[MACBENCH_MAX_KEY_SIZE];
};

struct mb_params {
	struct mb_crypto_params crypto;
	char reference[CRYPTO_MAX_ALG_NAME];
	u32 size_count;
	u32 sizes[MACBENCH_MAX_SIZES];
	u32 largest_bytes;
	u64 working_set_bytes;
	u32 sessions;
	u32 threads;
	u32 depth;
	struct cpumask cpus;
	bool unbound, shared, softirq, no_simd, poisson, hold;
	u64 duration_ns, window_start_ns, window_end_ns;
	u64 op_limit;
	u64 interval_ns;
	u64 probe_ns;
};

static inline bool mb_api_is_aead(enum macbench_api api)
{
	return api == MACBENCH_API_AEAD || api == MACBENCH_API_LIB_AEAD;
}

static inline u32 mb_attr_get_u32(const struct nlattr *attr, u32 default_value)
{
	return attr ? nla_get_u32(attr) : default_value;
}

static inline u64 mb_attr_get_u64(const struct nlattr *attr, u64 default_value)
{
	return attr ? nla_get_u64(attr) : default_value;
}

/* Fills @key with the fixed bytes of @crypto, then random ones. */
static inline void mb_generate_key(u8 *key, const struct mb_crypto_params *crypto,
				   struct rnd_state *random)
{
	prandom_bytes_state(random, key, crypto->key_bytes);
	memcpy(key, crypto->fixed_key, crypto->fixed_key_bytes);
}

int mb_crypto_params_parse(struct mb_crypto_params *crypto, struct genl_info *info);

int mb_params_parse(struct mb_params *params, struct genl_info *info);

/* Returns -E2BIG unless the run, with @session_bytes of workload data per session, fits. */
int mb_params_check_memory(const struct mb_params *params, u64 session_bytes,
			   struct genl_info *info);

#endif
