/* SPDX-License-Identifier: GPL-2.0-only */
/* Compatibility wrappers for the crypto_engine and hrtimer interfaces of the supported kernels. */
#ifndef MACBENCH_TESTDEV_COMPAT_H
#define MACBENCH_TESTDEV_COMPAT_H

#include <crypto/engine.h>
#include <crypto/internal/hash.h>
#include <linux/hrtimer.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 6, 0)
#include <crypto/internal/engine.h>

struct testdev_engine_ctx {};

#define testdev_set_handler(ctx, handler) ((void)(ctx), (void)(handler))
#else
/* The engine finds its handler at the start of the transform's context, not in the algorithm. */
struct testdev_engine_ctx {
	struct crypto_engine_ctx base;
};

#define testdev_set_handler(ctx, handler) ((ctx)->base.op.do_one_request = (handler))

struct ahash_engine_alg {
	struct ahash_alg base;
	struct crypto_engine_op op;
};

#define crypto_engine_register_ahash(alg) crypto_register_ahash(&(alg)->base)
#define crypto_engine_unregister_ahash(alg) crypto_unregister_ahash(&(alg)->base)
#endif

/* Retry support is what lets an engine have several requests in service. */
static inline struct crypto_engine *testdev_engine_alloc(struct device *dev, int queue_len)
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 17, 0)
	return crypto_engine_alloc_init_and_set(dev, true, false, queue_len);
#else
	return crypto_engine_alloc_init_and_set(dev, true, NULL, false, queue_len);
#endif
}

static inline void testdev_timer_setup(struct hrtimer *timer,
				       enum hrtimer_restart (*expired)(struct hrtimer *),
				       enum hrtimer_mode mode)
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 13, 0)
	hrtimer_setup(timer, expired, CLOCK_MONOTONIC, mode);
#else
	hrtimer_init(timer, CLOCK_MONOTONIC, mode);
	timer->function = expired;
#endif
}

#endif
