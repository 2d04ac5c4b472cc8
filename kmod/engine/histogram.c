// SPDX-License-Identifier: GPL-2.0-only
#include "engine/histogram.h"

#include <linux/math64.h>

u64 mb_histogram_get_midpoint_ns(unsigned int bucket)
{
	int shift = max_t(int, (bucket >> MB_HISTOGRAM_SPLIT_BITS) - 1, 0);
	u64 lower_bound = (u64)(bucket - (shift << MB_HISTOGRAM_SPLIT_BITS)) << shift;

	return lower_bound + (BIT_ULL(shift) >> 1);
}

u64 mb_histogram_get_count(const struct mb_histogram *histogram)
{
	unsigned int bucket;
	u64 count = 0;

	for (bucket = 0; bucket < MB_HISTOGRAM_BUCKETS; bucket++)
		count += histogram->count[bucket];
	return count;
}

u64 mb_histogram_get_p99_ns(const struct mb_histogram *histogram)
{
	u64 above = 0, allowed = div_u64(mb_histogram_get_count(histogram), 100);
	unsigned int bucket = MB_HISTOGRAM_BUCKETS;

	while (--bucket) {
		above += histogram->count[bucket];
		if (above > allowed)
			break;
	}
	return mb_histogram_get_midpoint_ns(bucket);
}

void mb_histogram_merge(struct mb_histogram *total, const struct mb_histogram *part)
{
	unsigned int bucket;

	for (bucket = 0; bucket < MB_HISTOGRAM_BUCKETS; bucket++)
		total->count[bucket] += part->count[bucket];
}
