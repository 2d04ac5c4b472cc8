/* SPDX-License-Identifier: GPL-2.0-only */
/* Differences between the supported kernels. */
#ifndef MACBENCH_COMPAT_H
#define MACBENCH_COMPAT_H

#include <linux/crypto.h>
#include <linux/preempt.h>
#include <linux/sched.h>
#include <linux/timer.h>
#include <linux/version.h>
#include <net/netlink.h>

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 12, 0)
#include <linux/unaligned.h>
#else
#include <asm/unaligned.h>
#endif

#ifndef NLA_POLICY_MAX_LEN
#define NLA_POLICY_MAX_LEN(max_bytes) { .type = NLA_BINARY, .len = (max_bytes) }
#endif

/* Linux 6.1 has the new name only from 6.1.84 on. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 2, 0)
#define timer_delete_sync del_timer_sync
#endif

/* The first argument of a crypto completion callback, and the cookie in it. */
#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 3, 0)
#define mb_callback_arg struct crypto_async_request
#define mb_callback_cookie(arg) ((arg)->data)
#else
#define mb_callback_arg void
#define mb_callback_cookie(arg) (arg)
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 7, 0)
#define skcipher_alg_common skcipher_alg
#define crypto_spawn_skcipher_alg_common crypto_spawn_skcipher_alg
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 13, 0)
#define mb_preempt_model_lazy() false
#define MB_RESCHED_FLAGS _TIF_NEED_RESCHED
#else
#define mb_preempt_model_lazy() preempt_model_lazy()
#define MB_RESCHED_FLAGS (_TIF_NEED_RESCHED | _TIF_NEED_RESCHED_LAZY)
#endif

/* The last argument of shmem_file_setup(). */
#if LINUX_VERSION_CODE < KERNEL_VERSION(7, 0, 0)
#define MB_NO_VMA_FLAGS 0
#else
#define MB_NO_VMA_FLAGS EMPTY_VMA_FLAGS
#endif

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 6, 0)
#define mb_dump_attrs(cb) (genl_dumpit_info(cb)->attrs)
#else
#define mb_dump_attrs(cb) (genl_info_dump(cb)->attrs)
#endif

#endif
