/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The algorithms that are registered with the crypto API, read through NETLINK_CRYPTO. */
#ifndef MACCTL_KERNEL_REGISTRY_H
#define MACCTL_KERNEL_REGISTRY_H

#include <linux/cryptouser.h>

#include "util/workload.h"

struct registry_entry {
	char algorithm[CRYPTO_MAX_NAME], driver[CRYPTO_MAX_NAME], module[CRYPTO_MAX_NAME];
	enum macbench_api api; /* MACBENCH_API_ANY for a type that is not measured */
	int priority;
	bool is_block_cipher, is_hardware;
};

/* In order of decreasing priority. */
struct registry ARRAY_OF(struct registry_entry);

/*
 * Omits internal algorithms, macbench's private instances, and names that the interface may have
 * truncated (63 characters). The caller frees @registry->items, even after a failure.
 */
int registry_read(struct registry *registry);

/* These return the first match, or nullptr. */
const struct registry_entry *registry_find_driver(const struct registry *registry,
						  const char *driver);
const struct registry_entry *registry_find_algorithm(const struct registry *registry,
						     const char *algorithm);

#endif
