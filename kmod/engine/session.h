/* SPDX-License-Identifier: GPL-2.0-only */
/* A session: a key, messages and requests of its own. One worker makes all its calls. */
#ifndef MACBENCH_SESSION_H
#define MACBENCH_SESSION_H

#include <linux/llist.h>
#include <linux/timerqueue.h>

#include "core/simd.h"
#include "core/workload.h"
#include "engine/accounting.h"

struct mb_queue;

struct mb_session {
	struct mb_context context;
	const struct mb_operation *operation;
	struct mb_accounting *accounting; /* the worker's */
	struct mb_histogram *latency;	  /* has one entry for each operation in the window */

	/* Timed calls have their own cursor, so that they see each size of a mix equally often. */
	const struct mb_message *timed_cursor;
	u64 call_cpu_ns; /* of the last timed call */
	u64 remaining_ops;

	/* The schedule of verify_output(). */
	u64 next_verify_op, next_verify_ns;
	u64 last_verify_duration_ns;

	/* Owned by the queue. */
	struct mb_queue *queue;
	struct timerqueue_node ready_node; /* expires when the session can make its next call */
	u64 next_arrival_ns;
	u32 in_flight_count;
	struct llist_node poll_node;
	int poll_requested;
};

/* Returns NULL without memory. The caller then opens the session's context. */
struct mb_session *mb_session_create(struct mb_workload *workload, u32 index,
				     struct mb_accounting *accounting);
void mb_session_free(struct mb_session *session);

/* Makes one timed call, from request->start_ns to the accounting's now_ns. Returns its result. */
int mb_session_call(struct mb_session *session, struct mb_request *request);

/* Checks the @result of a finished request, and periodically its whole output. */
int mb_session_check(struct mb_session *session, struct mb_request *request, int result);

/* Stack addresses affect timings, so they vary between samples and the interval includes that. */
int mb_call_at_random_stack_offset(int (*function)(void *data), void *data);

/* Returns the time that timing adds to a call. */
u32 mb_measure_timer_overhead_ps(void);

static inline struct mb_request *mb_session_get_idle_request(struct mb_session *session)
{
	return list_first_entry(&session->context.idle_requests, struct mb_request, node);
}

/* Calls run between these two, which may make the context atomic. */
static __always_inline void mb_enter_call_context(const struct mb_workload *workload)
{
	if (workload->params->softirq)
		local_bh_disable();
	if (workload->params->no_simd)
		mb_simd_disable();
}

static __always_inline void mb_leave_call_context(const struct mb_workload *workload)
{
	if (workload->params->no_simd && !mb_simd_enable())
		mb_job_fail(workload->job, MACBENCH_STATUS_BAD_PARAMETER,
			    "driver %s used SIMD although no-simd is set", workload->driver);
	if (workload->params->softirq)
		local_bh_enable();
}

/* Whether the @result of a call means that the request will complete by callback. */
static inline bool mb_session_is_pending(const struct mb_session *session, int result)
{
	const struct mb_crypto_params *crypto = &session->context.workload->params->crypto;

	/* setkey() is synchronous, whatever the request flags. */
	return result == -EINPROGRESS ||
	       (result == -EBUSY && crypto->may_backlog && crypto->operation != MACBENCH_OP_KEY);
}

/* Whether a final @result means that a full queue dropped the request. Drivers differ in this. */
static inline bool mb_is_queue_full(int result)
{
	return result == -ENOSPC || result == -EAGAIN || result == -EBUSY;
}

#endif
