// SPDX-License-Identifier: GPL-2.0-only
#include "core/clock.h"

#include <linux/delay.h>
#include <linux/hrtimer.h>
#include <linux/math64.h>
#if defined(CONFIG_X86_TSC) && !defined(CONFIG_UML)
#include <asm/tsc.h>
#endif

static u32 known_tsc_khz;

#if defined(CONFIG_UML_X86)
/* UML's clock source steps by 256 ns, too coarse to time a call, so scale the host's TSC. */
#define SCALE_SHIFT 30

static u32 ns_per_tick;

static u64 read_tsc(void)
{
	u32 low, high;

	asm volatile("lfence; rdtsc; lfence" : "=a"(low), "=d"(high) : : "memory");
	return (u64)high << 32 | low;
}

u64 mb_now(void)
{
	return mul_u64_u32_shr(read_tsc(), ns_per_tick, SCALE_SHIFT);
}

/* Keeps the attempt with the shortest gap, since the host may preempt any attempt. */
static void read_both_clocks(u64 *ticks, u64 *ns)
{
	u64 min_gap = U64_MAX;
	int i;

	for (i = 0; i < 8; i++) {
		u64 before = read_tsc(), now = ktime_get_ns(), gap = read_tsc() - before;

		if (gap < min_gap) {
			min_gap = gap;
			*ticks = before + gap / 2;
			*ns = now;
		}
	}
}

static u32 measure_tsc_khz(void)
{
	u64 ticks[2] = {}, ns[2] = {};

	read_both_clocks(&ticks[0], &ns[0]);
	msleep(20);
	read_both_clocks(&ticks[1], &ns[1]);
	ns_per_tick = mul_u64_u64_div_u64(ns[1] - ns[0], 1 << SCALE_SHIFT, ticks[1] - ticks[0]);
	return mul_u64_u64_div_u64(ticks[1] - ticks[0], NSEC_PER_MSEC, ns[1] - ns[0]);
}
#elif defined(CONFIG_X86_TSC)
#define measure_tsc_khz() tsc_khz
#else
#define measure_tsc_khz() 0
#endif

void mb_clock_init(void)
{
	known_tsc_khz = measure_tsc_khz();
}

void mb_schedule_until(u64 when_ns)
{
	ktime_t delay = max_t(s64, when_ns - mb_now(), 0);

	schedule_hrtimeout(&delay, HRTIMER_MODE_REL);
}

u32 mb_clock_get_tsc_khz(void)
{
	return known_tsc_khz;
}
