// SPDX-License-Identifier: GPL-2.0-only
#include "workloads/crypto/profile.h"

#include <linux/random.h>
#include <linux/version.h>

#include <asm/irq_regs.h>

#include "core/simd.h"

#define INITIAL_PERIOD_NS (30 * NSEC_PER_USEC)
#define MAX_PERIOD_NS NSEC_PER_MSEC
/* Without high-resolution timers there is one sample per tick. */
#define TIMEOUT_MS 500
/* An emulated CPU takes samples slowly, so after this time a smaller number is sufficient. */
#define TARGET_MS 15
#define SUFFICIENT_SAMPLES 48

static bool is_simd_in_use(void)
{
#if defined(CONFIG_X86) || defined(CONFIG_UML_X86_SIMD)
	return !irq_fpu_usable();
#else
	return false;
#endif
}

static enum hrtimer_restart take_sample(struct hrtimer *timer)
{
	struct mb_profile *profile = container_of(timer, struct mb_profile, timer);
	struct pt_regs *regs = get_irq_regs();
	unsigned long address = regs ? instruction_pointer(regs) : 0;
	u32 count = profile->sample_count;

	if (count && address == profile->addresses[count - 1]) {
		/* An emulated CPU may execute nothing between two interrupts. */
		profile->period_ns = min_t(u32, profile->period_ns * 5 / 4, MAX_PERIOD_NS);
	} else if (address && current == profile->task && !in_serving_softirq()) {
		profile->addresses[count] = address;
		profile->simd_sample_count += is_simd_in_use();
		WRITE_ONCE(profile->sample_count, ++count);
	}
	/* The random part prevents the samples from locking onto one phase of the operation. */
	hrtimer_set_expires(timer, ktime_add_ns(ktime_get(),
						profile->period_ns + get_random_u32() % SZ_4K));
	return count < MB_PROFILE_SAMPLES ? HRTIMER_RESTART : HRTIMER_NORESTART;
}

static void start_sampling(struct mb_profile *profile)
{
	profile->task = current;
	profile->period_ns = INITIAL_PERIOD_NS;
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 13, 0)
	hrtimer_setup(&profile->timer, take_sample, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
#else
	hrtimer_init(&profile->timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	profile->timer.function = take_sample;
#endif
	hrtimer_start(&profile->timer, profile->period_ns, HRTIMER_MODE_REL_PINNED_HARD);
}

static int run_call(struct mb_call *call, const struct mb_message *message, bool no_simd,
		    struct mb_job *job)
{
	int err;

	if (!no_simd)
		return mb_call_run(call, message, job);
	mb_call_arm(call, message);
	mb_simd_disable();
	err = mb_call_start(call, call->params->api, call->decrypt, message);
	return mb_simd_enable() ? err : -EOPNOTSUPP;
}

static bool needs_samples(const struct mb_profile *profile, unsigned long start_jiffies)
{
	u32 elapsed_ms = jiffies_to_msecs(jiffies - start_jiffies);
	u32 required_count = elapsed_ms < TARGET_MS ? MB_PROFILE_SAMPLES : SUFFICIENT_SAMPLES;

	return READ_ONCE(profile->sample_count) < required_count && elapsed_ms < TIMEOUT_MS;
}

int mb_profile_call(struct mb_profile *profile, struct mb_call *call,
		    const struct mb_message *message, bool no_simd, struct mb_job *job)
{
	unsigned long start_jiffies = jiffies;
	int err;

	migrate_disable();
	start_sampling(profile);
	do {
		err = run_call(call, message, no_simd, job);
		/* The input of a forgery is profiled too. */
		if (err == -EBADMSG)
			err = 0;
		cond_resched();
	} while (!err && !call->was_asynchronous && !mb_job_is_stopping(job) &&
		 needs_samples(profile, start_jiffies));
	hrtimer_cancel(&profile->timer);
	migrate_enable();
	if (call->was_asynchronous)
		profile->sample_count = 0;
	if (no_simd)
		profile->simd_sample_count = 0;
	return err;
}
