// SPDX-License-Identifier: GPL-2.0-only
#include "engine/hotplug.h"

#include <linux/atomic.h>
#include <linux/cpuhotplug.h>
#include <linux/minmax.h>

static atomic_t hotplug_count;
static int hotplug_state;

static int count_hotplug(unsigned int cpu)
{
	atomic_inc(&hotplug_count);
	return 0;
}

int mb_hotplug_init(void)
{
	hotplug_state = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "crypto/macbench:online",
						  count_hotplug, count_hotplug);
	return min(hotplug_state, 0);
}

void mb_hotplug_exit(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
}

unsigned int mb_hotplug_get_count(void)
{
	return atomic_read(&hotplug_count);
}
