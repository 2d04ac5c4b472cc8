/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The costs of the sender and of the receiver, and the cores that each needs to fill a link. */
#ifndef MACCTL_NET_DIRECTIONS_H
#define MACCTL_NET_DIRECTIONS_H

#include "net/metrics.h"

/* Follows net_metrics_add_iteration(). */
void directions_add_iteration(struct measurement *m, const struct net_iteration *iteration);

#endif
