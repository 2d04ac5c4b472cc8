/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Traffic under SAs, and its counters. AH and ESP share this code. */
#ifndef MACCTL_NET_XFRM_H
#define MACCTL_NET_XFRM_H

#include "net/sa.h"

#define XFRM_OPTIONS "line-rate tag-size depth mode esn replay-window sa"

/* Adds and removes an SA. Returns -EINVAL if xfrm rejects @suite. */
int xfrm_check_suite(const struct cell *cell, const struct xfrm_suite *suite);

/* For struct protocol_ops. */
int xfrm_validate_cell(struct cell *cell);
int xfrm_setup(struct traffic *traffic, const struct xfrm_suite *suite);
int xfrm_read_counters(struct traffic *traffic, int run_status);
int xfrm_teardown(struct traffic *traffic);

/* Runs the traffic of @protected again, with the null algorithms that @setup installs. */
int xfrm_run_baseline(const struct traffic *protected, int (*setup)(struct traffic *traffic),
		      struct baseline *baseline);

#endif
