/* SPDX-License-Identifier: GPL-2.0-only */
/* A worker's request queue: its sessions ordered by ready time, and their requests in flight. */
#ifndef MACBENCH_QUEUE_H
#define MACBENCH_QUEUE_H

#include "engine/session.h"

/* The ready time of a session that has no idle request or no remaining operation. */
#define MB_NOT_READY KTIME_MAX

struct mb_queue {
	const struct mb_workload *workload;
	struct mb_accounting *accounting;
	struct task_struct *task;
	struct timerqueue_head sessions;
	u32 session_count;

	/* Set under paced load, or once a request is pending or dropped: each is timed singly. */
	bool tracks_requests;
	u32 in_flight_count;

	/* Read by the run's watchdog. */
	unsigned long drop_count;
	bool idle; /* waits for something other than a driver */

	struct llist_head poll_list;
	spinlock_t lock; /* protects completed_requests */
	struct list_head completed_requests;
};

/* All these functions are for the worker's own thread. */
void mb_queue_init(struct mb_queue *queue, const struct mb_workload *workload,
		   struct mb_accounting *accounting);
void mb_queue_add_session(struct mb_queue *queue, struct mb_session *session);

/* Follows mb_accounting_start(), once for each session. */
void mb_queue_start_session(struct mb_queue *queue, struct mb_session *session);

/* Submits one request of @session, which has an idle one. Adds to *@ops if it finishes. */
int mb_queue_submit(struct mb_queue *queue, struct mb_session *session, u32 *ops);

/* Returns true if @result says that @request is pending or dropped, and then accounts for it. */
bool mb_queue_track_request(struct mb_queue *queue, struct mb_session *session,
			    struct mb_request *request, int result);

/* Collects completions, then submits the due requests of one session. Adds to *@ops. */
int mb_queue_step(struct mb_queue *queue, u32 *ops);

/* Sleeps until a step has work, the phase ends or the job stops. */
void mb_queue_wait(struct mb_queue *queue);

/* Waits for all requests in flight. Returns the first error among them. */
int mb_queue_drain(struct mb_queue *queue);

/* Counts the arrivals that were due before the end of the window and are not yet submitted. */
void mb_queue_count_overdue(struct mb_queue *queue);

/* Returns the session with the earliest ready time. */
static inline struct mb_session *mb_queue_get_next_session(struct mb_queue *queue)
{
	return container_of(timerqueue_getnext(&queue->sessions), struct mb_session, ready_node);
}

/* Sessions with equal ready times are served in the order of these calls. */
static inline void mb_queue_set_ready_time(struct mb_queue *queue, struct mb_session *session,
					   u64 ready_ns)
{
	if (!session->remaining_ops || list_empty(&session->context.idle_requests))
		ready_ns = MB_NOT_READY;
	if (likely(queue->session_count == 1)) {
		session->ready_node.expires = ready_ns;
		return;
	}
	timerqueue_del(&queue->sessions, &session->ready_node);
	session->ready_node.expires = ready_ns;
	timerqueue_add(&queue->sessions, &session->ready_node);
}

#endif
