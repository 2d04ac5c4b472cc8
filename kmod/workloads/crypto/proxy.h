/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Pass-through templates that isolate macbench's template instances from other kernel users.
 *
 * A lookup of cmac(aes-generic) registers an instance under the generic name cmac(aes), which IPsec
 * may then get. macbench(aes-generic) has the generic name macbench(aes), so the instance
 * cmac(macbench(aes-generic)) has a generic name that no other user requests. It never has to be
 * unregistered, and the kernel removes it when this module is unloaded.
 */
#ifndef MACBENCH_PROXY_H
#define MACBENCH_PROXY_H

#include <linux/crypto.h>

#define MB_PRIVATE_TEMPLATE "macbench"

/* Like MB_PRIVATE_TEMPLATE, but the instance keeps the public generic name and has priority 0. */
#define MB_PUBLIC_TEMPLATE "macbench_public"

int mb_proxy_init(void);
void mb_proxy_exit(void);

/* Copies @name, of at most CRYPTO_MAX_ALG_NAME bytes, without these two templates. */
void mb_copy_public_name(char *destination, const char *name);

#endif
