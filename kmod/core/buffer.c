// SPDX-License-Identifier: GPL-2.0-only
#include "core/buffer.h"

#include <linux/crypto.h>
#include <linux/mm.h>
#include <linux/random.h>
#include <linux/sched.h>
#include <linux/slab.h>

/* Fail rather than call the OOM killer. */
#define GFP_POOL (GFP_KERNEL | __GFP_ZERO | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)
#define LINE_BYTES max_t(size_t, L1_CACHE_BYTES, CRYPTO_MINALIGN)

struct chunk {
	struct list_head node;
	void *memory;
	size_t bytes;
};

void mb_pool_init(struct mb_pool *pool, size_t chunk_bytes)
{
	*pool = (struct mb_pool){ .chunk_bytes = chunk_bytes };
	INIT_LIST_HEAD(&pool->chunks);
}

void mb_pool_destroy(struct mb_pool *pool)
{
	struct chunk *chunk, *next;

	list_for_each_entry_safe(chunk, next, &pool->chunks, node) {
		if (chunk->bytes <= PAGE_SIZE)
			kfree(chunk->memory);
		else
			free_pages_exact(chunk->memory, chunk->bytes);
		kfree(chunk);
		cond_resched();
	}
	mb_pool_init(pool, pool->chunk_bytes);
}

static bool add_chunk(struct mb_pool *pool, size_t bytes)
{
	struct chunk *chunk = kmalloc(sizeof(*chunk), GFP_KERNEL);
	size_t offset;

	if (!chunk)
		return false;
	/* kmalloc aligns a power of two to itself, so that a small buffer lies in one page. */
	if (bytes <= PAGE_SIZE)
		chunk->bytes = min_t(size_t, roundup_pow_of_two(2 * bytes), PAGE_SIZE);
	else
		chunk->bytes = PAGE_ALIGN(bytes);
	if (chunk->bytes <= PAGE_SIZE)
		chunk->memory = kmalloc(chunk->bytes, GFP_POOL);
	else
		chunk->memory = alloc_pages_exact(chunk->bytes, GFP_POOL);
	if (!chunk->memory) {
		kfree(chunk);
		return false;
	}
	list_add(&chunk->node, &pool->chunks);
	/* Addresses affect timings, so they vary between runs and the interval includes that. */
	offset = bytes <= PAGE_SIZE ? get_random_u32() % (chunk->bytes - bytes + 1) : 0;
	offset = round_down(offset, LINE_BYTES);
	pool->next = (u8 *)chunk->memory + offset;
	pool->free_bytes = chunk->bytes - offset;
	return true;
}

size_t mb_pool_get_footprint(size_t bytes, u32 misalign_bytes)
{
	return ALIGN(max_t(size_t, bytes + misalign_bytes, 1), LINE_BYTES);
}

u8 *mb_pool_get(struct mb_pool *pool, size_t bytes, u32 misalign_bytes)
{
	u8 *buffer;

	bytes = mb_pool_get_footprint(bytes, misalign_bytes);
	if (bytes > pool->free_bytes && !add_chunk(pool, max(bytes, pool->chunk_bytes)))
		return NULL;
	buffer = pool->next;
	pool->next += bytes;
	pool->free_bytes -= bytes;
	return buffer + misalign_bytes;
}
