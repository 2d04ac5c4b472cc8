// SPDX-License-Identifier: GPL-2.0-only
#include "core/job.h"

#include <linux/module.h>

#define SHOWN_DIFFERENCE_BYTES 16

static struct workqueue_struct *workqueue;

int mb_job_init(void)
{
	/* High priority, so that the watchdog runs however many workers share a CPU. */
	workqueue = alloc_workqueue("macbench", WQ_UNBOUND | WQ_HIGHPRI, 0);
	return workqueue ? 0 : -ENOMEM;
}

void mb_job_exit(void)
{
	destroy_workqueue(workqueue);
}

static void release_job(struct kref *refs)
{
	struct mb_job *job = container_of(refs, struct mb_job, refs);

	job->ops->free(job);
}

void mb_job_put(struct mb_job *job)
{
	if (job)
		kref_put(&job->refs, release_job);
}

static void execute_job(struct work_struct *work)
{
	struct mb_job *job = container_of(work, struct mb_job, work);

	if (job->predecessor) {
		/* The timeout only prevents a hung task warning. */
		while (!wait_for_completion_timeout(&job->predecessor->done, HZ))
			;
		mb_job_put(job->predecessor);
	}
	job->ops->work(job);
	/* Unloading may start here, since it waits for the workqueue. */
	module_put(THIS_MODULE);
	mb_job_publish(job, MACBENCH_STATE_DONE);
	mb_job_put(job);
}

void mb_job_setup(struct mb_job *job, const struct mb_job_ops *ops)
{
	job->ops = ops;
	kref_init(&job->refs);
	INIT_WORK(&job->work, execute_job);
	init_completion(&job->done);
	init_waitqueue_head(&job->wait);
	spin_lock_init(&job->lock);
}

int mb_job_start(struct mb_job *job, struct mb_job *predecessor, mb_job_notify_fn *notify)
{
	if (!try_module_get(THIS_MODULE))
		return -ENODEV;
	job->notify = notify;
	job->predecessor = predecessor;
	if (predecessor)
		kref_get(&predecessor->refs);
	kref_get(&job->refs);
	queue_work(workqueue, &job->work);
	return 0;
}

int mb_job_fail(struct mb_job *job, enum macbench_status status, const char *fmt, ...)
{
	va_list args;

	spin_lock_bh(&job->lock);
	if (job->status == MACBENCH_STATUS_OK && job->state != MACBENCH_STATE_DONE) {
		job->status = status;
		va_start(args, fmt);
		vsnprintf(job->message, sizeof(job->message), fmt, args);
		va_end(args);
	}
	WRITE_ONCE(job->stopping, true);
	spin_unlock_bh(&job->lock);
	wake_up(&job->wait);
	return -ECANCELED;
}

int mb_job_check_error(struct mb_job *job, const char *action, int err)
{
	if (!err)
		return 0;
	if (err == MB_WRONG_OUTPUT)
		return mb_job_fail(job, MACBENCH_STATUS_WRONG_OUTPUT, "%s gave a wrong output",
				   action);
	if (err == -ENOMEM)
		return mb_job_fail(job, MACBENCH_STATUS_ERROR, "%s ran out of memory", action);
	return mb_job_fail(job, MACBENCH_STATUS_ERROR, "%s failed with %pe", action, ERR_PTR(err));
}

bool mb_job_claim_details(struct mb_job *job)
{
	bool claimed;

	spin_lock_bh(&job->lock);
	claimed = job->status == MACBENCH_STATUS_WRONG_OUTPUT && !job->has_details;
	job->has_details |= claimed;
	spin_unlock_bh(&job->lock);
	return claimed;
}

void mb_job_add_details(struct mb_job *job, const char *fmt, ...)
{
	size_t length;
	va_list args;

	spin_lock_bh(&job->lock);
	length = strlen(job->message);
	va_start(args, fmt);
	if (job->state != MACBENCH_STATE_DONE)
		vsnprintf(job->message + length, sizeof(job->message) - length, fmt, args);
	va_end(args);
	spin_unlock_bh(&job->lock);
}

void mb_job_add_difference(struct mb_job *job, const u8 *expected, const u8 *actual, u32 bytes)
{
	u32 offset = 0;
	int shown_bytes;

	while (offset < bytes && expected[offset] == actual[offset])
		offset++;
	shown_bytes = min_t(u32, bytes - offset, SHOWN_DIFFERENCE_BYTES);
	if (shown_bytes)
		mb_job_add_details(job, ": at offset %u of %u, expected %*phN, actual %*phN", offset,
				   bytes, shown_bytes, expected + offset, shown_bytes,
				   actual + offset);
	else
		mb_job_add_details(job, ": it became correct after the request had completed");
}

void mb_job_stop(struct mb_job *job)
{
	mb_job_fail(job, MACBENCH_STATUS_STOPPED, "stopped on request");
}

void mb_job_publish(struct mb_job *job, enum macbench_state state)
{
	bool changed;

	spin_lock_bh(&job->lock);
	changed = job->state != MACBENCH_STATE_DONE;
	if (changed)
		job->state = state;
	spin_unlock_bh(&job->lock);
	if (!changed)
		return;
	if (state == MACBENCH_STATE_DONE)
		complete_all(&job->done);
	if (state != MACBENCH_STATE_BUSY)
		job->notify(job, state);
}

void mb_job_mark_hung(struct mb_job *job)
{
	mb_job_fail(job, MACBENCH_STATUS_HUNG, "the driver completed no request for %d s",
		    MB_STALL_S);
	mb_job_publish(job, MACBENCH_STATE_DONE);
}

enum macbench_state mb_job_get_state(struct mb_job *job)
{
	enum macbench_state state;

	spin_lock_bh(&job->lock);
	state = job->state;
	spin_unlock_bh(&job->lock);
	return state;
}
