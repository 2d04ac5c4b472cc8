/* SPDX-License-Identifier: GPL-2.0-only */
/* Inside a kernel FPU section irq_fpu_usable() is false, so drivers take their portable path. */
#ifndef MACBENCH_SIMD_H
#define MACBENCH_SIMD_H

#include <linux/types.h>

#if defined(CONFIG_X86) || defined(CONFIG_UML_X86_SIMD)
#include <asm/fpu/api.h>

#define MB_CAN_DISABLE_SIMD true

/* Starts an atomic section. The caller is a task, and is not in an FPU section. */
static inline void mb_simd_disable(void)
{
	kernel_fpu_begin();
}

/* Returns false if a driver ended the section by nesting one of its own. */
static inline bool mb_simd_enable(void)
{
	bool stayed_disabled = !irq_fpu_usable();

	kernel_fpu_end();
	return stayed_disabled;
}
#else
#define MB_CAN_DISABLE_SIMD false

static inline void mb_simd_disable(void)
{
}

static inline bool mb_simd_enable(void)
{
	return true;
}
#endif

#endif
