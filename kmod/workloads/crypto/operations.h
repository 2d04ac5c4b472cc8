/* SPDX-License-Identifier: GPL-2.0-only */
/* The crypto API's operations, for the timing loop. Their requests are struct mb_call. */
#ifndef MACBENCH_OPERATIONS_H
#define MACBENCH_OPERATIONS_H

#include "workloads/crypto/call.h"

/* The key operation alternates between two keys, one for each message of its ring. */
struct mb_keys {
	u8 *key[2];
	const struct mb_message *first;
};

static inline const u8 *mb_get_key(const struct mb_call *call, const struct mb_message *message)
{
	const struct mb_keys *keys = call->keys;

	return keys->key[1] && message != keys->first ? keys->key[1] : keys->key[0];
}

const struct mb_operation *mb_crypto_select_operation(const struct mb_crypto_params *params,
						      u32 digest_bytes);
const struct mb_operation *mb_lib_select_operation(const struct mb_lib_function *function,
						   enum macbench_op operation);

#endif
