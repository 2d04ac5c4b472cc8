/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The algorithms and drivers that this kernel can provide, including those not yet loaded. */
#ifndef MACCTL_KERNEL_CATALOG_H
#define MACCTL_KERNEL_CATALOG_H

#include "kernel/query.h"

/* Generic names of MACs, hashes and AEADs. The kernel may lack some of them. */
struct string_list catalog_list_algorithms(void);

/*
 * Finds every driver of the algorithm of @known: the default, then by decreasing priority.
 * They are library functions if @known is one, and otherwise drivers of the crypto API.
 * Returns their number or a negative errno. The caller frees *@drivers.
 */
int catalog_find_drivers(const struct driver *known, struct driver **drivers);

/* Drivers of hashes and ciphers whose modules are installed but not loaded: driver -> module. */
struct string_map catalog_list_unloaded(void);

/* Whether @name consists only of templates, algorithms and drivers that some kernel has. */
bool catalog_is_known_name(const char *name);

/* Appends to the recorded error a name that is similar to @name, or the module to load. */
void catalog_explain_missing(const char *name);

#endif
