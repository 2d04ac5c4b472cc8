/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Known-answer vectors: parsing their JSON lines, and running them on a driver. */
#ifndef MACCTL_MEASURE_VECTOR_H
#define MACCTL_MEASURE_VECTOR_H

#include "kernel/query.h"

struct vector {
	char *algorithm;
	int line;
	struct bytes key, message, nonce, associated_data, ciphertext, tag;
};
struct vector_list ARRAY_OF(struct vector);

#define auto_vector_list [[gnu::cleanup(vectors_free)]] struct vector_list

/* Appends to @vectors. Error messages call the text @origin. */
int vectors_parse(struct vector_list *vectors, const char *text, const char *origin);
void vectors_free(struct vector_list *vectors);

const struct vector_list *vectors_get_builtin(void);

/* The member that @driver requires and @vector lacks, or nullptr. */
const char *vector_find_missing_member(const struct vector *vector, const struct driver *driver);

/*
 * Runs @vector on @driver, contiguous and then split, misaligned and in place. Returns as
 * link_wait() does; vector_was_skipped() identifies the failures that are not the driver's fault.
 */
int vector_run(const struct vector *vector, const struct driver *driver);

static inline bool vector_was_skipped(int outcome)
{
	return outcome == MACBENCH_STATUS_NOT_FOUND ||
	       outcome == MACBENCH_STATUS_WRONG_ALGORITHM_TYPE ||
	       outcome == MACBENCH_STATUS_BAD_KEY || outcome == MACBENCH_STATUS_BAD_PARAMETER;
}

#endif
