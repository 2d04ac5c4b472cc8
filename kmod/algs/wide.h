/* SPDX-License-Identifier: GPL-2.0-only */
/* Unsigned 128-bit sums and products, on 32-bit CPUs too. */
#ifndef MACBENCH_ALGS_WIDE_H
#define MACBENCH_ALGS_WIDE_H

#include <linux/kernel.h>
#include <linux/math64.h>
#include <linux/types.h>

/* User-Mode Linux on x86-64 has the instructions but does not select the option. */
#if defined(__SIZEOF_INT128__) && (defined(CONFIG_ARCH_SUPPORTS_INT128) || defined(CONFIG_X86_64))

struct wide {
	unsigned __int128 value;
} __packed __aligned(8);

static __always_inline struct wide wide_make(u64 high, u64 low)
{
	return (struct wide){ (unsigned __int128)high << 64 | low };
}

static __always_inline u64 wide_get_high(struct wide x)
{
	return x.value >> 64;
}

static __always_inline u64 wide_get_low(struct wide x)
{
	return x.value;
}

static __always_inline struct wide wide_add(struct wide x, struct wide y)
{
	return (struct wide){ x.value + y.value };
}

static __always_inline struct wide wide_multiply(u64 x, u64 y)
{
	return (struct wide){ (unsigned __int128)x * y };
}

#else

struct wide {
	u64 high, low;
};

static __always_inline struct wide wide_make(u64 high, u64 low)
{
	return (struct wide){ high, low };
}

static __always_inline u64 wide_get_high(struct wide x)
{
	return x.high;
}

static __always_inline u64 wide_get_low(struct wide x)
{
	return x.low;
}

static __always_inline struct wide wide_add(struct wide x, struct wide y)
{
	u64 low = x.low + y.low;

	return wide_make(x.high + y.high + (low < x.low), low);
}

/* A 32-bit product plus two 32-bit numbers cannot overflow 64 bits. */
static __always_inline struct wide wide_multiply(u64 x, u64 y)
{
	u32 x0 = x, x1 = x >> 32, y0 = y, y1 = y >> 32;
	u64 low = mul_u32_u32(x0, y0);
	u64 first = mul_u32_u32(x1, y0) + (low >> 32);
	u64 second = mul_u32_u32(x0, y1) + (u32)first;

	return wide_make(mul_u32_u32(x1, y1) + (first >> 32) + (second >> 32),
			 second << 32 | (u32)low);
}

#endif

static __always_inline struct wide wide_add_u64(struct wide x, u64 y)
{
	return wide_add(x, wide_make(0, y));
}

#endif
