/* SPDX-License-Identifier: GPL-2.0-only */
/* Differences between the supported kernels. */
#ifndef MACBENCH_ALGS_COMPAT_H
#define MACBENCH_ALGS_COMPAT_H

#include <crypto/internal/skcipher.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0)
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

/* From 6.3 a completion receives its own data, and before that the request that holds it. */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 3, 0)
#define completion_arg void
#define completion_data(arg) (arg)
#else
#define completion_arg struct crypto_async_request
#define completion_data(arg) ((arg)->data)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 7, 0)
#define skcipher_alg_common skcipher_alg
#define crypto_spawn_skcipher_alg_common crypto_spawn_skcipher_alg
#endif

#endif
