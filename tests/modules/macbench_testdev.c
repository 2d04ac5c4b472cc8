// SPDX-License-Identifier: GPL-2.0-only
/*
 * A simulated HMAC-SHA256 accelerator whose speed and faults are known, so that tests have
 * expected values for macbench's figures. docs/algorithms.md lists the parameters.
 *
 * Requests wait in a crypto_engine queue. The engine's thread computes each in software and puts
 * it in a lane, where a timer completes it. Service starts at the time when both the request and
 * the lane were ready, even if the thread runs later. A slow guest therefore delays single
 * completions but does not reduce the device's capacity.
 */
#include <crypto/engine.h>
#include <crypto/internal/hash.h>
#include <crypto/sha2.h>
#include <linux/delay.h>
#include <linux/device.h>
#include <linux/hrtimer.h>
#include <linux/kthread.h>
#include <linux/math64.h>
#include <linux/module.h>
#include <linux/scatterlist.h>
#include <linux/sched.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "testdev_compat.h"

#define ALGORITHM	"hmac(sha256)"
#define DRIVER		"hmac-sha256-testdev"
#define MAX_LANES	256
#define MAX_QUEUE_LEN	65536
/* After this long without work, the device has to warm up again. */
#define IDLE_MS		250
/* The byte of the tag that corrupt_split inverts. */
#define SPLIT_FAULT_OFFSET 3

enum step { STEP_UPDATE, STEP_FINAL, STEP_FINUP, STEP_DIGEST };

struct testdev_tfm {
	struct testdev_engine_ctx engine;	/* must come first */
	struct crypto_shash *software;
};

struct testdev_request {
	enum step step;
	bool self_test;
	ktime_t arrival;
	int err;
	u8 tag[SHA256_DIGEST_SIZE];
	struct ahash_request *req;
	struct work_struct backlog_work;
	struct shash_desc desc;			/* must come last */
};

struct lane {
	struct hrtimer hardirq_timer, softirq_timer;
	struct ahash_request *req;		/* NULL while the lane is free */
	ktime_t free_at;
	bool hung;				/* req is due, but hang is set */
};

static unsigned int lanes = 8;
static unsigned int queue_len = 10;
static unsigned int latency_us = 2000;
static unsigned int ns_per_byte;
static unsigned int submit_us;
static unsigned int key_us;
static unsigned int slow_ms;
static unsigned int slow_factor = 1;
static unsigned int drift;
static unsigned int corrupt_every;
static unsigned int corrupt_split;
static unsigned int fail_every;
static unsigned int full_errno = ENOSPC;
static unsigned int backlog_us;
static unsigned int hardirq_us;
static unsigned int softirq_us;
static int irq_cpu = -1;
static int priority = 1;
static bool driver_only = true;
static bool hang;
static unsigned long completed, may_backlog_count;

static struct device *device;
static struct crypto_engine *engine;
static struct crypto_shash *default_hmac;
static struct workqueue_struct *backlog_queue;
static DECLARE_WAIT_QUEUE_HEAD(lane_freed);

/* Guards everything from here to the end of the block, and the counters. */
static DEFINE_SPINLOCK(lock);
static struct lane lane_table[MAX_LANES];
static ktime_t warming_since, drifting_since, busy_until;
static bool rekeyed;
static unsigned int since_corrupt, since_fail;

static struct lane *find_free_lane(void)
{
	struct lane *lane, *best = NULL;

	spin_lock_bh(&lock);
	for (lane = lane_table; lane < lane_table + READ_ONCE(lanes); lane++)
		if (!lane->req && (!best || lane->free_at < best->free_at))
			best = lane;
	spin_unlock_bh(&lock);
	return best;
}

static u64 get_service_ns(ktime_t start, unsigned int bytes)
{
	u64 ns = (u64)READ_ONCE(latency_us) * NSEC_PER_USEC + (u64)READ_ONCE(ns_per_byte) * bytes;
	u64 drifted_ms = max_t(s64, ktime_ms_delta(start, drifting_since), 0);

	if (rekeyed || ktime_ms_delta(start, busy_until) > IDLE_MS)
		warming_since = start;
	rekeyed = false;
	if (ktime_ms_delta(start, warming_since) < READ_ONCE(slow_ms))
		ns *= READ_ONCE(slow_factor);
	return ns + div_u64(ns * READ_ONCE(drift) * drifted_ms, 100 * MSEC_PER_SEC);
}

static bool is_nth(unsigned int *count, unsigned int every)
{
	if (every && ++*count < every)
		return false;
	*count = 0;
	return every;
}

static bool is_split_fault(struct ahash_request *req, enum step step)
{
	unsigned int min_bytes = READ_ONCE(corrupt_split);

	return min_bytes && step != STEP_FINAL && req->nbytes >= min_bytes &&
	       req->src->length < req->nbytes;
}

static void inject_faults(struct ahash_request *req)
{
	struct testdev_request *rctx = ahash_request_ctx(req);

	if (is_nth(&since_fail, READ_ONCE(fail_every)))
		rctx->err = -EIO;
	/* The first byte, so that no truncation of the tag hides the corruption. */
	if (rctx->step != STEP_UPDATE && is_nth(&since_corrupt, READ_ONCE(corrupt_every)))
		rctx->tag[0] ^= 1;
	if (is_split_fault(req, rctx->step))
		rctx->tag[SPLIT_FAULT_OFFSET] ^= 0xff;
}

static void spin_for_us(unsigned int us)
{
	ktime_t start;

	if (!us)
		return;
	preempt_disable();
	start = ktime_get();
	while (ktime_us_delta(ktime_get(), start) < us)
		cpu_relax();
	preempt_enable();
}

/* With irq_cpu, timer migration must not move the interrupt from that CPU to a busy one. */
static void start_timer(struct hrtimer *timer, ktime_t expiry, enum hrtimer_mode mode)
{
	hrtimer_start(timer, expiry, irq_cpu < 0 ? mode : mode | HRTIMER_MODE_PINNED);
}

static void start_service(struct lane *lane, struct ahash_request *req)
{
	struct testdev_request *rctx = ahash_request_ctx(req);

	spin_lock_bh(&lock);
	lane->req = req;
	lane->free_at = max(lane->free_at, rctx->arrival);
	if (!rctx->self_test) {
		lane->free_at += get_service_ns(lane->free_at,
						rctx->step == STEP_FINAL ? 0 : req->nbytes);
		busy_until = max(busy_until, lane->free_at);
		inject_faults(req);
	}
	if (READ_ONCE(hardirq_us) && !rctx->self_test)
		start_timer(&lane->hardirq_timer, lane->free_at, HRTIMER_MODE_ABS_HARD);
	else
		start_timer(&lane->softirq_timer, lane->free_at, HRTIMER_MODE_ABS_SOFT);
	spin_unlock_bh(&lock);
}

static enum hrtimer_restart handle_hardirq(struct hrtimer *timer)
{
	struct lane *lane = container_of(timer, struct lane, hardirq_timer);

	spin_for_us(READ_ONCE(hardirq_us));
	start_timer(&lane->softirq_timer, ktime_get(), HRTIMER_MODE_ABS_SOFT);
	return HRTIMER_NORESTART;
}

static enum hrtimer_restart end_service(struct hrtimer *timer)
{
	struct lane *lane = container_of(timer, struct lane, softirq_timer);
	struct testdev_request *rctx;
	struct ahash_request *req;

	spin_lock_bh(&lock);
	req = lane->req;
	rctx = ahash_request_ctx(req);
	if (hang && !rctx->self_test) {
		lane->hung = true;
		spin_unlock_bh(&lock);
		return HRTIMER_NORESTART;
	}
	lane->req = NULL;
	completed += !rctx->self_test;
	spin_unlock_bh(&lock);
	wake_up(&lane_freed);
	if (!rctx->self_test)
		spin_for_us(READ_ONCE(softirq_us));

	/* Written only now, as by DMA: a caller that reads or frees the buffer early is caught. */
	if (!rctx->err && rctx->step != STEP_UPDATE)
		memcpy(req->result, rctx->tag, sizeof(rctx->tag));
	crypto_finalize_hash_request(engine, req, rctx->err);
	return HRTIMER_NORESTART;
}

static int compute_tag(struct ahash_request *req)
{
	struct testdev_request *rctx = ahash_request_ctx(req);
	int err = 0;

	if (rctx->step == STEP_DIGEST)
		err = crypto_shash_init(&rctx->desc);
	if (!err && rctx->step != STEP_FINAL)
		err = shash_ahash_update(req, &rctx->desc);
	if (!err && rctx->step != STEP_UPDATE)
		err = crypto_shash_final(&rctx->desc, rctx->tag);
	return err;
}

static int testdev_do_one_request(struct crypto_engine *unused, void *base)
{
	struct ahash_request *req = ahash_request_cast(base);
	struct testdev_request *rctx = ahash_request_ctx(req);
	struct lane *lane;

	rctx->err = compute_tag(req);
	/* Sleep: given -ENOSPC the engine would spin, and its CPU time would count as ours. */
	wait_event_idle(lane_freed, (lane = find_free_lane()));
	start_service(lane, req);
	cond_resched();
	return 0;
}

static int enqueue_request(struct ahash_request *req)
{
	unsigned long flags;
	int err;

	spin_lock_irqsave(&engine->queue_lock, flags);
	if (!crypto_queue_len(&engine->queue))
		engine->queue.max_qlen = READ_ONCE(queue_len);
	spin_unlock_irqrestore(&engine->queue_lock, flags);

	err = crypto_transfer_hash_request_to_engine(engine, req);
	/* A busy engine polls its queue only after a completion, which would idle free lanes. */
	kthread_queue_work(engine->kworker, &engine->pump_requests);
	return err;
}

/* The request has CRYPTO_TFM_REQ_MAY_BACKLOG, so the engine always accepts it. */
static void enqueue_from_worker(struct work_struct *work)
{
	struct testdev_request *rctx = container_of(work, struct testdev_request, backlog_work);

	spin_for_us(READ_ONCE(backlog_us));
	rctx->arrival = ktime_get();
	enqueue_request(rctx->req);
}

static int submit_request(struct ahash_request *req, enum step step)
{
	bool may_backlog = req->base.flags & CRYPTO_TFM_REQ_MAY_BACKLOG;
	struct testdev_request *rctx = ahash_request_ctx(req);
	int err, full_err = -READ_ONCE(full_errno);

	rctx->step = step;
	rctx->arrival = ktime_get();
	/* The kernel tests each new instance, and a fault there would disable it permanently. */
	rctx->self_test = in_task() && !strcmp(current->comm, "cryptomgr_test");
	if (rctx->self_test)
		return enqueue_request(req);

	spin_for_us(READ_ONCE(submit_us));
	if (may_backlog) {
		spin_lock_bh(&lock);
		may_backlog_count++;
		spin_unlock_bh(&lock);
	}
	/* As CAAM does. */
	if (may_backlog && READ_ONCE(backlog_us)) {
		rctx->req = req;
		INIT_WORK(&rctx->backlog_work, enqueue_from_worker);
		queue_work(backlog_queue, &rctx->backlog_work);
		return -EINPROGRESS;
	}
	/* Drivers that return -EAGAIN, such as talitos, have no backlog. */
	if (full_err == -EAGAIN)
		req->base.flags &= ~CRYPTO_TFM_REQ_MAY_BACKLOG;
	err = enqueue_request(req);
	if (err != -ENOSPC)
		return err;
	if (may_backlog)
		req->base.flags |= CRYPTO_TFM_REQ_MAY_BACKLOG;
	return full_err;
}

static struct shash_desc *bind_desc(struct ahash_request *req)
{
	struct testdev_tfm *ctx = crypto_ahash_ctx(crypto_ahash_reqtfm(req));
	struct testdev_request *rctx = ahash_request_ctx(req);

	rctx->desc.tfm = ctx->software;
	return &rctx->desc;
}

static int testdev_init(struct ahash_request *req)
{
	return crypto_shash_init(bind_desc(req));
}

static int testdev_update(struct ahash_request *req)
{
	return submit_request(req, STEP_UPDATE);
}

static int testdev_final(struct ahash_request *req)
{
	return submit_request(req, STEP_FINAL);
}

static int testdev_finup(struct ahash_request *req)
{
	return submit_request(req, STEP_FINUP);
}

static int testdev_digest(struct ahash_request *req)
{
	bind_desc(req);
	return submit_request(req, STEP_DIGEST);
}

static int testdev_export(struct ahash_request *req, void *state)
{
	return crypto_shash_export(bind_desc(req), state);
}

static int testdev_import(struct ahash_request *req, const void *state)
{
	return crypto_shash_import(bind_desc(req), state);
}

/* For 1 key in 16, the device responds before the driver sleeps. */
static void wait_for_key(unsigned int us)
{
	static atomic_t keys;

	if (atomic_inc_return(&keys) % 16)
		usleep_range(us, us);
	else
		udelay(us);
}

static int testdev_setkey(struct crypto_ahash *tfm, const u8 *key, unsigned int key_bytes)
{
	struct testdev_tfm *ctx = crypto_ahash_ctx(tfm);
	unsigned int us = READ_ONCE(key_us);

	if (us)
		wait_for_key(us);
	spin_lock_bh(&lock);
	rekeyed = true;
	spin_unlock_bh(&lock);
	return crypto_shash_setkey(ctx->software, key, key_bytes);
}

static int testdev_init_tfm(struct crypto_ahash *tfm)
{
	struct testdev_tfm *ctx = crypto_ahash_ctx(tfm);

	/* A request for a shash can never be answered by this driver, which is asynchronous. */
	ctx->software = crypto_alloc_shash(crypto_shash_driver_name(default_hmac), 0, 0);
	if (IS_ERR(ctx->software))
		return PTR_ERR(ctx->software);
	testdev_set_handler(&ctx->engine, testdev_do_one_request);
	crypto_ahash_set_reqsize(tfm, sizeof(struct testdev_request) +
				      crypto_shash_descsize(ctx->software));
	return 0;
}

static void testdev_exit_tfm(struct crypto_ahash *tfm)
{
	struct testdev_tfm *ctx = crypto_ahash_ctx(tfm);

	crypto_free_shash(ctx->software);
}

static struct ahash_engine_alg testdev_alg = {
	.base = {
		.init = testdev_init,
		.update = testdev_update,
		.final = testdev_final,
		.finup = testdev_finup,
		.digest = testdev_digest,
		.export = testdev_export,
		.import = testdev_import,
		.setkey = testdev_setkey,
		.init_tfm = testdev_init_tfm,
		.exit_tfm = testdev_exit_tfm,
		.halg.digestsize = SHA256_DIGEST_SIZE,
		.halg.base = {
			.cra_name = ALGORITHM,
			.cra_driver_name = DRIVER,
			.cra_flags = CRYPTO_ALG_ASYNC,
			.cra_blocksize = SHA256_BLOCK_SIZE,
			.cra_ctxsize = sizeof(struct testdev_tfm),
			.cra_module = THIS_MODULE,
		},
	},
	.op.do_one_request = testdev_do_one_request,
};

static int set_lanes(const char *text, const struct kernel_param *param)
{
	int err = param_set_uint_minmax(text, param, 1, MAX_LANES);

	wake_up(&lane_freed);
	return err;
}

static int set_queue_len(const char *text, const struct kernel_param *param)
{
	return param_set_uint_minmax(text, param, 1, MAX_QUEUE_LEN);
}

static int set_full_errno(const char *text, const struct kernel_param *param)
{
	unsigned int value;

	if (kstrtouint(text, 0, &value) || (value != ENOSPC && value != EBUSY && value != EAGAIN))
		return -EINVAL;
	return param_set_uint(text, param);
}

static int set_drift(const char *text, const struct kernel_param *param)
{
	spin_lock_bh(&lock);
	drifting_since = ktime_get();
	spin_unlock_bh(&lock);
	return param_set_uint(text, param);
}

static int set_hang(const char *text, const struct kernel_param *param)
{
	struct lane *lane;
	int err;

	spin_lock_bh(&lock);
	err = param_set_bool(text, param);
	for (lane = lane_table; !hang && lane < lane_table + MAX_LANES; lane++) {
		if (!lane->hung)
			continue;
		lane->hung = false;
		lane->free_at = ktime_get();
		start_timer(&lane->softirq_timer, lane->free_at, HRTIMER_MODE_ABS_SOFT);
	}
	spin_unlock_bh(&lock);
	return err;
}

/* Prints 0 or 1, as it is written, where a bool would print N or Y. */
static int get_hang(char *text, const struct kernel_param *param)
{
	return sysfs_emit(text, "%d\n", READ_ONCE(hang));
}

module_param_call(lanes, set_lanes, param_get_uint, &lanes, 0644);
MODULE_PARM_DESC(lanes, "Requests in service at once (1 to 256)");
module_param_call(queue_len, set_queue_len, param_get_uint, &queue_len, 0644);
MODULE_PARM_DESC(queue_len, "Requests that may queue before -EBUSY or -ENOSPC (1 to 65536)");
module_param(latency_us, uint, 0644);
MODULE_PARM_DESC(latency_us, "Service time of a request");
module_param(ns_per_byte, uint, 0644);
MODULE_PARM_DESC(ns_per_byte, "Further service time for each byte");
module_param(submit_us, uint, 0644);
MODULE_PARM_DESC(submit_us, "How long submitting a request holds the CPU");
module_param(key_us, uint, 0644);
MODULE_PARM_DESC(key_us, "How long keying waits for the device, mostly asleep");
module_param(slow_ms, uint, 0644);
MODULE_PARM_DESC(slow_ms, "Length of the warm-up that follows a new key or an idle period");
module_param(slow_factor, uint, 0644);
MODULE_PARM_DESC(slow_factor, "How many times slower service is during the warm-up");
module_param_call(drift, set_drift, param_get_uint, &drift, 0644);
MODULE_PARM_DESC(drift, "Percent by which service time grows each second after this is set");
module_param(corrupt_every, uint, 0644);
MODULE_PARM_DESC(corrupt_every, "Each Nth tag is wrong");
module_param(corrupt_split, uint, 0644);
MODULE_PARM_DESC(corrupt_split, "Split requests of this many bytes or more get a wrong tag");
module_param(fail_every, uint, 0644);
MODULE_PARM_DESC(fail_every, "Each Nth request ends with -EIO");
module_param_call(full_errno, set_full_errno, param_get_uint, &full_errno, 0644);
MODULE_PARM_DESC(full_errno, "Error for a dropped request: 28 (ENOSPC), 16 (EBUSY) or 11 (EAGAIN)");
module_param(backlog_us, uint, 0644);
MODULE_PARM_DESC(backlog_us, "CPU time in a worker thread for each request with MAY_BACKLOG");
module_param(hardirq_us, uint, 0644);
MODULE_PARM_DESC(hardirq_us, "CPU time in hardirq context for each completion");
module_param(softirq_us, uint, 0644);
MODULE_PARM_DESC(softirq_us, "CPU time in softirq context for each completion");
module_param(irq_cpu, int, 0444);
MODULE_PARM_DESC(irq_cpu, "The CPU that runs the engine and the completions; -1 for any");
module_param(priority, int, 0444);
MODULE_PARM_DESC(priority, "The algorithm's cra_priority");
module_param(driver_only, bool, 0444);
MODULE_PARM_DESC(driver_only, "Whether the algorithm has CRYPTO_ALG_KERN_DRIVER_ONLY");
module_param_call(hang, set_hang, get_hang, &hang, 0644);
MODULE_PARM_DESC(hang, "No request completes until this is 0 again");
module_param(completed, ulong, 0444);
MODULE_PARM_DESC(completed, "Requests completed so far");
module_param(may_backlog_count, ulong, 0444);
MODULE_PARM_DESC(may_backlog_count, "Requests submitted with MAY_BACKLOG so far");

static int __init start_engine(void)
{
	struct lane *lane;

	if (irq_cpu >= 0 && (irq_cpu >= nr_cpu_ids || !cpu_online(irq_cpu)))
		return -EINVAL;
	for (lane = lane_table; lane < lane_table + MAX_LANES; lane++) {
		testdev_timer_setup(&lane->hardirq_timer, handle_hardirq, HRTIMER_MODE_ABS_HARD);
		/* The engine requires completions in softirq context. */
		testdev_timer_setup(&lane->softirq_timer, end_service, HRTIMER_MODE_ABS_SOFT);
	}

	device = root_device_register(KBUILD_MODNAME);
	if (IS_ERR(device))
		return PTR_ERR(device);
	backlog_queue = alloc_ordered_workqueue(KBUILD_MODNAME, 0);
	engine = backlog_queue ? testdev_engine_alloc(device, queue_len) : NULL;
	if (!engine) {
		if (backlog_queue)
			destroy_workqueue(backlog_queue);
		root_device_unregister(device);
		return -ENOMEM;
	}
	/* Hardware does not wait for a CPU behind busy sessions. */
	set_user_nice(engine->kworker->task, MIN_NICE);
	crypto_engine_start(engine);
	if (irq_cpu >= 0) {
		/* Since Linux 6.14 a kthread resets its affinity when it first runs. */
		kthread_flush_worker(engine->kworker);
		set_cpus_allowed_ptr(engine->kworker->task, cpumask_of(irq_cpu));
	}
	return 0;
}

static void stop_engine(void)
{
	struct lane *lane;

	/* The last transform can be freed while the timer that completed its request still runs. */
	for (lane = lane_table; lane < lane_table + MAX_LANES; lane++) {
		hrtimer_cancel(&lane->hardirq_timer);
		hrtimer_cancel(&lane->softirq_timer);
	}
	destroy_workqueue(backlog_queue);
	crypto_engine_exit(engine);
	root_device_unregister(device);
}

static int __init testdev_load(void)
{
	int err;

	/*
	 * The kernel builds hmac(sha256) from its template only while nothing has that name, so
	 * even at priority 1 this driver would become the default. Have the default built first.
	 */
	default_hmac = crypto_alloc_shash(ALGORITHM, 0, 0);
	if (IS_ERR(default_hmac))
		return PTR_ERR(default_hmac);
	testdev_alg.base.halg.statesize = crypto_shash_statesize(default_hmac);
	testdev_alg.base.halg.base.cra_priority = priority;
	if (driver_only)
		testdev_alg.base.halg.base.cra_flags |= CRYPTO_ALG_KERN_DRIVER_ONLY;

	err = start_engine();
	if (err)
		goto free_default;
	err = crypto_engine_register_ahash(&testdev_alg);
	if (err)
		goto stop;
	/* A look-up waits for the kernel's self-test, during which the module cannot unload. */
	crypto_has_ahash(DRIVER, 0, 0);
	return 0;

stop:
	stop_engine();
free_default:
	crypto_free_shash(default_hmac);
	return err;
}

static void __exit testdev_unload(void)
{
	crypto_engine_unregister_ahash(&testdev_alg);
	stop_engine();
	crypto_free_shash(default_hmac);
}

module_init(testdev_load);
module_exit(testdev_unload);
MODULE_DESCRIPTION("Simulated HMAC-SHA256 accelerator for macbench's tests");
MODULE_LICENSE("GPL");
