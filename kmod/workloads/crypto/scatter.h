/* SPDX-License-Identifier: GPL-2.0-only */
/* A buffer in random segments, with guard bytes between them that a driver must not change. */
#ifndef MACBENCH_SCATTER_H
#define MACBENCH_SCATTER_H

#include <linux/scatterlist.h>

#include "core/buffer.h"
#include "core/random.h"
#include "uapi/macbench.h"

#define MB_GUARD_VALUE 0xa5
#define MB_GUARD_BYTES 64

struct mb_scatter {
	u8 *area;
	u32 used_bytes; /* of @area */
	u32 segment_count;
	struct scatterlist list[MACBENCH_MAX_SEGMENTS];
};

/* Allocates from @pool for buffers of up to @largest_bytes. Returns false without memory. */
bool mb_scatter_init(struct mb_scatter *scatter, struct mb_pool *pool, u32 largest_bytes);

/* Divides @bytes into new segments, whose contents are MB_GUARD_VALUE. */
void mb_scatter_randomize(struct mb_scatter *scatter, u32 bytes, struct rnd_state *random);

/* Whether all bytes outside the segments are unchanged. */
bool mb_scatter_has_intact_guards(const struct mb_scatter *scatter);

#endif
