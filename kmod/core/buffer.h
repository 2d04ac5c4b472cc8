/* SPDX-License-Identifier: GPL-2.0-only */
/* Memory that a device may read or write. */
#ifndef MACBENCH_BUFFER_H
#define MACBENCH_BUFFER_H

#include <linux/list.h>
#include <linux/types.h>

/* Allocates buffers from the linear map, and frees them all at once. */
struct mb_pool {
	struct list_head chunks;
	size_t chunk_bytes; /* the minimum size of an allocation */
	u8 *next;
	size_t free_bytes;
};

void mb_pool_init(struct mb_pool *pool, size_t chunk_bytes);
void mb_pool_destroy(struct mb_pool *pool);

/* Zeroed, and @misalign_bytes into a cache line that it shares with no other buffer. */
u8 *mb_pool_get(struct mb_pool *pool, size_t bytes, u32 misalign_bytes);

/* Returns the bytes that a buffer occupies in its chunk. */
size_t mb_pool_get_footprint(size_t bytes, u32 misalign_bytes);

#endif
