/* SPDX-License-Identifier: GPL-2.0-or-later */
/* SMT and parking, both by CPU hotplug. */
#ifndef MACCTL_SYSTEM_CPUS_H
#define MACCTL_SYSTEM_CPUS_H

#include "config/resources.h"

cpu_set_t cpus_get_online(void);

/* Whether any core has two threads online. */
bool cpus_have_siblings(void);

/* The distinct core types of @cpus, separated by commas, or null. The caller frees it. */
char *cpus_format_core_types(const cpu_set_t *cpus);

/* Requires state_journal to be open and empty. */
int cpus_apply(const struct state_request *request);

#endif
