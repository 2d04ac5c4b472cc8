// SPDX-License-Identifier: GPL-2.0-only
#include "netlink/info.h"

#include "core/clock.h"
#include "uapi/macbench.h"

#define OPTION(option) { .name = #option, .enabled = IS_ENABLED(CONFIG_##option) }

static const struct {
	const char *name;
	bool enabled;
} debug_options[] = {
	OPTION(KASAN),
	OPTION(KCSAN),
	OPTION(KMSAN),
	OPTION(UBSAN),
	OPTION(KCOV),
	OPTION(GCOV_KERNEL),
	OPTION(LOCKDEP),
	OPTION(DEBUG_KMEMLEAK),
	OPTION(DEBUG_PREEMPT),
	OPTION(DEBUG_SPINLOCK),
	OPTION(DEBUG_ATOMIC_SLEEP),
	OPTION(DEBUG_OBJECTS),
	OPTION(DEBUG_SG),
	OPTION(DEBUG_VM),
	OPTION(DMA_API_DEBUG),
	OPTION(SLUB_DEBUG_ON),
	OPTION(TRACE_IRQFLAGS),
	OPTION(CC_OPTIMIZE_FOR_SIZE),
};

static const char *get_preemption_model(void)
{
	if (preempt_model_rt())
		return "rt";
	if (mb_preempt_model_lazy())
		return "lazy";
	if (preempt_model_full())
		return "full";
	return preempt_model_voluntary() ? "voluntary" : "none";
}

int mb_info_put(struct sk_buff *reply)
{
	char options[256] = "";
	int i, length = 0;

	for (i = 0; i < ARRAY_SIZE(debug_options); i++) {
		if (debug_options[i].enabled)
			length += scnprintf(options + length, sizeof(options) - length, "%s%s",
					    length ? " " : "", debug_options[i].name);
	}
	if (nla_put_string(reply, MACBENCH_A_INFO_PREEMPTION, get_preemption_model()) ||
	    nla_put_u32(reply, MACBENCH_A_INFO_HZ, HZ) ||
	    nla_put_string(reply, MACBENCH_A_INFO_DEBUG_OPTIONS, options) ||
	    (IS_ENABLED(CONFIG_UML_X86_SIMD) && nla_put_flag(reply, MACBENCH_A_INFO_UML_SIMD)) ||
	    (mb_clock_get_tsc_khz() &&
	     nla_put_u32(reply, MACBENCH_A_INFO_TSC_KHZ, mb_clock_get_tsc_khz())))
		return -EMSGSIZE;
	return 0;
}
