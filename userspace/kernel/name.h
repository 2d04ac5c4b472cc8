/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Algorithm names, such as authenc(hmac(sha256),cbc(aes)). A leaf is a name without arguments. A
 * generic name lets the kernel choose every part; a driver name selects them all.
 */
#ifndef MACCTL_KERNEL_NAME_H
#define MACCTL_KERNEL_NAME_H

#include "kernel/registry.h"
#include "util/strings.h"

struct parsed_name {
	char *template; /* for a leaf, the whole name */
	struct string_list arguments;
};

#define auto_parsed_name [[gnu::cleanup(name_free)]] struct parsed_name

struct parsed_name name_parse(const char *name);
char *name_format(const struct parsed_name *name);
void name_free(struct parsed_name *name);

struct string_list name_list_leaves(const char *name);
bool name_is_generic(const struct registry *registry, const char *name);

/*
 * Returns the name to request from the kernel so that no other user's choice of driver changes.
 * A template instance that is named by its drivers and is not registered is built on macbench(),
 * which gives it a private generic name: see kmod/workloads/crypto/proxy.h. The caller frees it.
 */
char *name_isolate(const struct registry *registry, const char *name);

/*
 * Lists driver names that may implement the generic name @algorithm: the registered ones by
 * decreasing priority, and then those that templates could build.
 */
struct string_list name_list_drivers(const struct registry *registry, const char *algorithm);

#endif
