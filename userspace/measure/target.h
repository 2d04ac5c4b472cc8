/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A driver that is ready to be measured, with its sizes of key, tag and associated data. */
#ifndef MACCTL_MEASURE_TARGET_H
#define MACCTL_MEASURE_TARGET_H

#include "config/cell.h"
#include "kernel/query.h"

/* Like a macbench_status: the cell is valid, but this machine cannot run it. */
#define STATUS_UNSUPPORTED_HERE 1000

/* What a driver executes for one operation and size. */
struct code_path {
	enum macbench_op operation;
	uint32_t size_bytes;
	char *implementation; /* nullptr if unknown */
};

/* Shared by the cells that differ only in their load. */
struct target {
	struct target *next;
	char *identity;
	struct driver driver;
	const char *workload_name; /* nullptr for the crypto API */

	bool keyed;
	uint32_t key_bytes;	  /* as users count it */
	uint32_t whole_key_bytes; /* with salt, and for authenc the header and the MAC's key */
	uint8_t key_header[8];
	size_t key_header_bytes;
	uint32_t header_bytes, tag_bytes;

	struct ARRAY_OF(struct code_path) code_paths;
	bool known_answer;
	int status;    /* a macbench_status that fails all its cells, */
	char *failure; /* and its cause */

	bool has_detected_warmup, is_steady; /* the state of warm-up detection */
	uint64_t settle_ns;
};

/*
 * Finds in *@targets, or adds, the target for @cell under the driver or generic @name. Returns as
 * link_wait() does. A driver that fails its known answer is a target with a status.
 */
int target_get(struct target **targets, const struct cell *cell, const char *name,
	       struct target **target);

/* The code path that target_get() observed for @cell, or nullptr if it is unknown. */
const char *target_get_implementation(const struct target *target, const struct cell *cell);

/* Sets the lengths and the header of a key of @key_bytes. Returns 0 if the driver accepts it. */
int target_try_key_size(struct target *target, uint32_t key_bytes);

void target_fail(struct target *target, int status);
void targets_free(struct target *targets);

#endif
