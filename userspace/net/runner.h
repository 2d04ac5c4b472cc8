/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The runner of cells that have a protocol. */
#ifndef MACCTL_NET_RUNNER_H
#define MACCTL_NET_RUNNER_H

#include "measure/runner.h"
#include "net/protocol.h"

#define NET_DEFAULT_SIZE "1400"

/* A number of cores needs less precision than a comparison of two kernels. */
#define LINE_RATE_PRECISION "3"
#define LINE_RATE_BUDGET "500ms"

/* The options of `macctl run` that no protocol accepts. */
#define NET_REJECTED_OPTIONS                                                                           \
	"op api assoc-size segments misalign in-place working-set no-simd shared context may-backlog " \
	"update-size synchronous seed"

extern const struct runner_ops net_runner;

/* Returns the protocol called @name, in any letter case, or nullptr with the error set. */
const struct protocol_ops *net_find_protocol(const char *name);

#endif
