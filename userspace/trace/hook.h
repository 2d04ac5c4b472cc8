/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The scheduler probes around each run of a cell with --trace. */
#ifndef MACCTL_TRACE_HOOK_H
#define MACCTL_TRACE_HOOK_H

#include "measure/run_hooks.h"

extern const struct run_hook_ops trace_hook;

#endif
