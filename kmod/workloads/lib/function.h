/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The interface to the module macbench_lib, which calls the kernel's library functions. It is a
 * separate module so that macbench depends on none of the library's modules.
 */
#ifndef MACBENCH_FUNCTION_H
#define MACBENCH_FUNCTION_H

#include "core/workload.h"
#include "uapi/lib_functions.h"

struct mb_lib_key {
	/* The function's prepared key, or the raw key. */
	u8 data[MACBENCH_MAX_KEY_SIZE] __aligned(16);
	u32 bytes;     /* of the raw key */
	u32 tag_bytes; /* for an AEAD */
};

/* The data of @key as a prepared key of @type. */
#define mb_lib_cast_key(type, key)                                \
	({                                                        \
		BUILD_BUG_ON(sizeof(type) > sizeof((key)->data)); \
		(type *)(key)->data;                              \
	})

typedef int mb_lib_call_fn(struct mb_request *request, const struct mb_message *message);

/* The requests are struct mb_call. */
struct mb_lib_function {
	u32 tag_bytes, iv_bytes;
	u32 min_key_bytes, max_key_bytes;
	bool needs_key;
	/* Sets key->data from the other members and @raw_key. By default it is a copy. */
	int (*prepare_key)(struct mb_lib_key *key, const u8 *raw_key);

	mb_lib_call_fn *call;	 /* hashes or encrypts */
	mb_lib_call_fn *decrypt; /* NULL for a hash */
	/* For a hash: timing loops without an indirect call, which dominates a short message. */
	const struct mb_operation *tag_operation, *verify_operation;
};

#define MB_LIB_KEY(min_bytes, max_bytes) \
	.needs_key = true, .min_key_bytes = (min_bytes), .max_key_bytes = (max_bytes)

/* A function that the kernel lacks is left undefined. */
#define MB_LIB_SYMBOL(id, ...) mb_lib_##id
extern const struct mb_lib_function MB_FOR_EACH_LIB_FUNCTION(MB_LIB_SYMBOL);

struct mb_lib_table {
	u32 header_checksum; /* MB_HEADER_CHECKSUM; the layout of all else depends on it */
	const struct mb_lib_function *functions[]; /* in the order of MB_FOR_EACH_LIB_FUNCTION() */
};

extern const struct mb_lib_table macbench_lib_table;

#endif
