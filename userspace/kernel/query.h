/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Queries to the module: describing a driver, and applying it once. */
#ifndef MACCTL_KERNEL_QUERY_H
#define MACCTL_KERNEL_QUERY_H

#include <sys/param.h>

#include "kernel/link.h"
#include "util/strings.h"

struct bytes {
	uint8_t *data; /* nullptr for "not given", which differs from empty */
	size_t length;
};

/* The parameters that queries and runs have in common. */
struct crypto_params {
	const char *algorithm;
	enum macbench_api api;
	enum macbench_op operation;
	uint32_t header_bytes, tag_bytes;
	struct bytes key;
	struct layout layout;
};

struct driver {
	char algorithm[NAME_BYTES], name[NAME_BYTES], module[NAME_BYTES];
	char default_driver[NAME_BYTES];
	char reference[NAME_BYTES]; /* the kernel's name for a synchronous driver, or "" */
	enum macbench_api api;
	int priority;
	bool async, may_fall_back, hardware, needs_key;
	bool simd_optional; /* it runs portable code while SIMD is disabled */
	uint32_t tag_bytes, iv_bytes, block_bytes;
};

/* Instruction pointer samples of repeated operations. */
struct profile {
	struct string_list symbols; /* one per sample: "FUNCTION" or "FUNCTION [MODULE]" */
	uint32_t simd_sample_count; /* of samples between kernel_fpu_begin() and its end */
};

/* One round of a stress test. */
struct stress_request {
	struct crypto_params crypto_params; /* the key is the fixed start of each random one */
	const char *reference;
	uint32_t key_bytes, seed;
};

static inline bool api_is_hash(enum macbench_api api)
{
	return api == MACBENCH_API_SHASH || api == MACBENCH_API_AHASH || api == MACBENCH_API_LIB;
}

static inline bool api_is_aead(enum macbench_api api)
{
	return api == MACBENCH_API_AEAD || api == MACBENCH_API_LIB_AEAD;
}

static inline bool api_is_lib(enum macbench_api api)
{
	return api == MACBENCH_API_LIB || api == MACBENCH_API_LIB_AEAD;
}

/* Rounds a cipher's payload up to whole blocks, as ESP does. */
static inline uint32_t driver_pad_payload(const struct driver *driver, uint32_t bytes)
{
	return roundup(bytes, api_is_hash(driver->api) ? 1 : driver->block_bytes ?: 1);
}

/* Sends the algorithm under the name that name_isolate() gives. */
void put_crypto_params(struct nl_msg *request, const struct crypto_params *crypto_params);

/* The functions below return as link_wait() does. */

/*
 * Resolves a generic name or a driver name. With MACBENCH_API_ANY, a name that the crypto API lacks
 * resolves to a library function if there is one.
 */
int query_driver(const char *name, enum macbench_api api, struct driver *driver);

/* Replaces @driver with the simplest driver of its algorithm that has simd_optional. */
int query_portable_driver(struct driver *driver);

/* Checks that the algorithm accepts the key and tag size of @crypto_params. */
int query_check_params(const struct crypto_params *crypto_params);

/*
 * Makes @driver the whole machine's choice for its generic name, through an instance of the
 * module's own. That ends with query_restore_priority(), the next job or the closing of the link.
 */
int query_raise_priority(const char *driver);
int query_restore_priority(const char *driver);

/* The caller frees @output. */
int query_compute(const struct crypto_params *crypto_params, struct bytes iv, struct bytes input,
		  struct bytes *output);

/* The caller frees @profile->symbols, which is empty if requests complete asynchronously. */
int query_profile(const struct crypto_params *crypto_params, struct bytes iv, struct bytes input,
		  bool no_simd, struct profile *profile);

/* Sets *@request_count to the number of requests whose outputs matched. */
int query_stress(const struct stress_request *request, uint64_t *request_count);

#endif
