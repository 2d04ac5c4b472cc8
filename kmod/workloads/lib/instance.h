/* SPDX-License-Identifier: GPL-2.0-only */
/* A library function with a key: what a transform is in the crypto API. */
#ifndef MACBENCH_INSTANCE_H
#define MACBENCH_INSTANCE_H

#include <crypto/algapi.h>

#include "workloads/lib/function.h"

struct mb_lib_instance {
	struct mb_lib_key key;
	const struct mb_lib_function *function;
	/* These describe the function as a driver. The crypto API never sees them. */
	struct crypto_alg alg;
	struct crypto_tfm tfm;
};

/* Loads macbench_lib if necessary. Returns NULL after it records a failure in @job. */
struct mb_lib_instance *mb_lib_create_instance(const char *driver, struct mb_job *job);
void mb_lib_free_instance(struct mb_lib_instance *instance);

/* These return what their counterparts in the crypto API would. Set the tag size first. */
int mb_lib_set_tag_size(struct mb_lib_instance *instance, u32 tag_bytes);
int mb_lib_set_key(struct mb_lib_instance *instance, const u8 *raw_key, u32 key_bytes);

#endif
