/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Workload parameters that both the job options (config/) and the netlink client (kernel/) use. */
#ifndef MACCTL_UTIL_WORKLOAD_H
#define MACCTL_UTIL_WORKLOAD_H

#include "kmod/uapi/macbench.h"
#include "util/array.h"

#define NAME_BYTES (MACBENCH_MAX_NAME + 1)

/* The memory layout of a message. */
struct layout {
	uint32_t segments, misalign_bytes;
	bool in_place;
};

struct timing {
	uint64_t duration_ns, window_start_ns, window_end_ns;
};

/* A scalar netlink attribute of a job. */
struct attribute {
	uint16_t type;
	uint8_t size; /* 4 or 8 bytes; 0 for a flag */
	uint64_t value;
};
struct attribute_list ARRAY_OF(struct attribute);

/* Indexed by enum macbench_api and enum macbench_op; each ends with nullptr. */
extern const char *const api_names[], *const operation_names[];

#endif
