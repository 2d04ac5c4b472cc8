/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The lengths of the IP packets in a pcap or pcapng file. */
#ifndef MACCTL_CONFIG_CAPTURE_H
#define MACCTL_CONFIG_CAPTURE_H

#include "util/base.h"

#define CAPTURE_MAX_SIZES 256

/* The packets, sorted by length, are divided into groups of equal weight. */
struct capture {
	uint32_t mean_bytes[CAPTURE_MAX_SIZES]; /* of each group */
	size_t group_count;
};

/* Reads each @path once, and then logs a summary. Returns nullptr with the error set. */
const struct capture *capture_get(const char *path);

#endif
