// SPDX-License-Identifier: GPL-2.0-only
#include "workloads/crypto/scatter.h"

#include <linux/sizes.h>

/* The smallest page size. Larger pages have their boundaries at some of its multiples. */
#define BOUNDARY_BYTES SZ_4K
#define MAX_GAP_BYTES (MB_GUARD_BYTES + BOUNDARY_BYTES + MACBENCH_MAX_MISALIGN)
/* A multiple of every block size that a driver may split its work at. */
#define BLOCK_BYTES 64

bool mb_scatter_init(struct mb_scatter *scatter, struct mb_pool *pool, u32 largest_bytes)
{
	u32 bytes = largest_bytes + MACBENCH_MAX_SEGMENTS * MAX_GAP_BYTES + MB_GUARD_BYTES;

	/* Whole pages start at a page boundary, so a seed determines every alignment. */
	scatter->area = mb_pool_get(pool, PAGE_ALIGN(bytes), 0);
	return scatter->area;
}

/* From 1 to @limit: a few bytes, whole blocks or any length. */
static u32 draw_segment_bytes(struct rnd_state *random, u32 limit)
{
	u32 bytes = 1 + mb_random_below(random, limit);

	switch (mb_random_below(random, 4)) {
	case 0:
		return 1 + bytes % min(limit, 16U);
	case 1:
		return round_down(bytes, BLOCK_BYTES) ?: bytes;
	default:
		return bytes;
	}
}

/* At least a guard after @end: aligned, misaligned, or just before a page boundary. */
static u32 draw_segment_offset(struct rnd_state *random, u32 end)
{
	u32 misalign_bytes = mb_random_below(random, MACBENCH_MAX_MISALIGN + 1);
	u32 offset = end + MB_GUARD_BYTES;

	switch (mb_random_below(random, 4)) {
	case 0:
		return ALIGN(offset + misalign_bytes, BOUNDARY_BYTES) - misalign_bytes;
	case 1:
		return offset + misalign_bytes;
	default:
		return ALIGN(offset, BLOCK_BYTES);
	}
}

void mb_scatter_randomize(struct mb_scatter *scatter, u32 bytes, struct rnd_state *random)
{
	/* 1, 2, 4... so that short lists are as common as long ones. */
	u32 max_count = 1 << mb_random_below(random, ilog2(MACBENCH_MAX_SEGMENTS) + 1);
	u32 count = clamp(bytes, 1U, max_count - mb_random_below(random, max_count / 2));
	u32 end = 0, i;

	sg_init_table(scatter->list, count);
	for (i = 0; i < count; i++) {
		u32 later_count = count - 1 - i, offset = draw_segment_offset(random, end);
		u32 length = later_count ? draw_segment_bytes(random, bytes - later_count) : bytes;

		sg_set_buf(&scatter->list[i], scatter->area + offset, length);
		end = offset + length;
		bytes -= length;
	}
	scatter->segment_count = count;
	scatter->used_bytes = end + MB_GUARD_BYTES;
	memset(scatter->area, MB_GUARD_VALUE, scatter->used_bytes);
}

bool mb_scatter_has_intact_guards(const struct mb_scatter *scatter)
{
	const u8 *gap = scatter->area;
	u32 i;

	for (i = 0; i < scatter->segment_count; i++) {
		const u8 *segment = sg_virt((struct scatterlist *)&scatter->list[i]);

		if (memchr_inv(gap, MB_GUARD_VALUE, segment - gap))
			return false;
		gap = segment + scatter->list[i].length;
	}
	return !memchr_inv(gap, MB_GUARD_VALUE, MB_GUARD_BYTES);
}
