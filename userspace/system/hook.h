/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The resource state, the background load and the sensors, around each run. */
#ifndef MACCTL_SYSTEM_HOOK_H
#define MACCTL_SYSTEM_HOOK_H

#include "measure/run_hooks.h"

extern const struct run_hook_ops system_hook;

#endif
