/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * CPU affinities across hotplug. The kernel widens the affinity of a task or an interrupt whose
 * CPUs all go offline, and does not restore it when they come online again.
 */
#ifndef MACCTL_SYSTEM_AFFINITY_H
#define MACCTL_SYSTEM_AFFINITY_H

#include <sched.h>

/* Adds to state_journal every affinity that taking @to_offline offline may widen. */
int affinity_save_all(const cpu_set_t *online, const cpu_set_t *to_offline);

#endif
