/* SPDX-License-Identifier: GPL-2.0-only */
/* The parts of operations that shash and the library's hashes share. Timing loops inline them. */
#ifndef MACBENCH_DIGEST_H
#define MACBENCH_DIGEST_H

#include <crypto/algapi.h>

#include "workloads/crypto/call.h"

static __always_inline int mb_record_wrong_output(MB_OPERATION_ARGS, int result)
{
	mb_get_call(request)->wrong_message = message;
	mb_get_call(request)->wrong_result = result;
	return MB_WRONG_OUTPUT;
}

static __always_inline int mb_get_check_result(MB_OPERATION_ARGS, bool matches)
{
	return likely(matches) ? 0 : mb_record_wrong_output(request, message, 0);
}

/* Corrupts the previous output, so that a driver that writes nothing fails the check. */
static inline void mb_arm_digest(MB_OPERATION_ARGS)
{
	mb_get_call(request)->digest[0] = 0;
}

/* The padding of a digest is zero, so folding fewer words gives the same checksum faster. */
static __always_inline int mb_check_digest(MB_OPERATION_ARGS, int result, int word_count)
{
	if (unlikely(result))
		return result;
	return mb_get_check_result(request, message,
				   mb_fold_words(mb_get_call(request)->digest, word_count) ==
					   message->tag_checksum);
}

static inline int mb_check_result(MB_OPERATION_ARGS, int result)
{
	return result;
}

/* Compares in constant time, as a receiver does, with the tag that follows the message. */
static inline int mb_compare_tag(MB_OPERATION_ARGS, int result)
{
	const struct mb_call *call = mb_get_call(request);

	if (result)
		return result;
	return mb_get_check_result(request, message,
				   !crypto_memneq(call->buffer, message->data + message->bytes,
						  call->params->tag_bytes));
}

#endif
