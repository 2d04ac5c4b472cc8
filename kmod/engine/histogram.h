/* SPDX-License-Identifier: GPL-2.0-only */
/* Log-linear latency histograms of a fixed size. */
#ifndef MACBENCH_HISTOGRAM_H
#define MACBENCH_HISTOGRAM_H

#include <linux/bitops.h>
#include <linux/minmax.h>
#include <linux/types.h>

/*
 * Each power of two has 64 buckets, so a bucket's midpoint is within 1/128 of its values. Values
 * under 128 ns are exact, and the last bucket counts all values from 136 s up.
 */
#define MB_HISTOGRAM_SPLIT_BITS 6
#define MB_HISTOGRAM_BUCKETS 2048

struct mb_histogram {
	u64 count[MB_HISTOGRAM_BUCKETS];
};

static inline void mb_histogram_add(struct mb_histogram *histogram, u64 ns, u64 count)
{
	int shift = max(fls64(ns) - MB_HISTOGRAM_SPLIT_BITS - 1, 0);
	unsigned int bucket = (shift << MB_HISTOGRAM_SPLIT_BITS) + (ns >> shift);

	histogram->count[min_t(unsigned int, bucket, MB_HISTOGRAM_BUCKETS - 1)] += count;
}

u64 mb_histogram_get_midpoint_ns(unsigned int bucket);
u64 mb_histogram_get_count(const struct mb_histogram *histogram);
u64 mb_histogram_get_p99_ns(const struct mb_histogram *histogram);
void mb_histogram_merge(struct mb_histogram *total, const struct mb_histogram *part);

#endif
