/* SPDX-License-Identifier: GPL-2.0-only */
/* Detects CPU hotplug, which breaks the affinity of bound threads without notice. */
#ifndef MACBENCH_HOTPLUG_H
#define MACBENCH_HOTPLUG_H

int mb_hotplug_init(void);
void mb_hotplug_exit(void);

/* Returns a count that changes whenever a CPU goes offline or comes online. */
unsigned int mb_hotplug_get_count(void);

#endif
