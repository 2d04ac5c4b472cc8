/* SPDX-License-Identifier: GPL-2.0-only */
/* A job: a query or a run that a socket requested, executed on a workqueue. */
#ifndef MACBENCH_JOB_H
#define MACBENCH_JOB_H

#include <linux/completion.h>
#include <linux/kref.h>
#include <linux/spinlock.h>
#include <linux/wait.h>
#include <linux/workqueue.h>

#include "uapi/macbench.h"

/* A driver that completes no request for this long has hung. */
#define MB_STALL_S 5

/* The error for an output that differs from the expected one. */
#define MB_WRONG_OUTPUT (-EILSEQ)

struct genl_info;
struct mb_job;
struct sk_buff;

struct mb_job_ops {
	/* Returns only when no driver holds the job's memory, possibly after the job is done. */
	void (*work)(struct mb_job *job);
	/* Adds a successful job's results to a reply. The netlink layer does this for runs. */
	int (*put)(const struct mb_job *job, struct sk_buff *reply);
	void (*free)(struct mb_job *job);
};

/* Called in process context when a job becomes ready or done. */
typedef void mb_job_notify_fn(struct mb_job *job, enum macbench_state state);

struct mb_job {
	const struct mb_job_ops *ops;
	mb_job_notify_fn *notify;
	struct mb_job *predecessor; /* a reference, until that job is done */
	struct kref refs;
	struct work_struct work;
	struct completion done;
	wait_queue_head_t wait; /* the work sleeps here; a stop request wakes it */
	bool stopping;

	spinlock_t lock; /* protects the rest, which is constant once the state is done */
	enum macbench_state state;
	enum macbench_status status;
	bool has_details; /* see mb_job_claim_details() */
	char message[768];
};

int mb_job_init(void);
void mb_job_exit(void);

/* Gives the caller the only reference. */
void mb_job_setup(struct mb_job *job, const struct mb_job_ops *ops);
void mb_job_put(struct mb_job *job);

/* Queues the work, which first waits until @predecessor, if not NULL, is done. */
int mb_job_start(struct mb_job *job, struct mb_job *predecessor, mb_job_notify_fn *notify);

/* Records the first failure and stops the job. Not for hardirq context. Returns -ECANCELED. */
__printf(3, 4) int mb_job_fail(struct mb_job *job, enum macbench_status status, const char *fmt,
			       ...);

/* Returns 0 if @err is 0. Otherwise calls mb_job_fail() with a message that starts with @action. */
int mb_job_check_error(struct mb_job *job, const char *action, int err);

/*
 * Returns true once, if the job has failed with a wrong output. The caller then appends to the
 * message with the two functions below, at any time until the job's work ends.
 */
bool mb_job_claim_details(struct mb_job *job);
__printf(2, 3) void mb_job_add_details(struct mb_job *job, const char *fmt, ...);

/* Appends the first offset at which two buffers of @bytes differ, and their contents from there. */
void mb_job_add_difference(struct mb_job *job, const u8 *expected, const u8 *actual, u32 bytes);

/* Sets the state and notifies the owner. The end of the work sets the state done. */
void mb_job_publish(struct mb_job *job, enum macbench_state state);

/* Fails the job and publishes that at once, while the work continues to wait for the driver. */
void mb_job_mark_hung(struct mb_job *job);

void mb_job_stop(struct mb_job *job);
enum macbench_state mb_job_get_state(struct mb_job *job);

static inline bool mb_job_is_stopping(const struct mb_job *job)
{
	return READ_ONCE(job->stopping);
}

#endif
