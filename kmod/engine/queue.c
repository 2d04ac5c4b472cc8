// SPDX-License-Identifier: GPL-2.0-only
#include "engine/queue.h"

#include <linux/random.h>

/* The delay after a full queue, unless a request of the same session completes sooner. */
#define RETRY_DELAY_NS (200 * NSEC_PER_USEC)

/* Fixed-point numbers. */
#define FRACTION_BITS 16
#define LN2 45426

/* Returns -ln(u) for a uniform u, in fixed point. Each squaring gives one more bit of log2(u). */
static u32 draw_exponential_variate(void)
{
	u32 u = get_random_u32() | 1, log2 = fls(u) - 1;
	u64 mantissa = (u64)u << (31 - log2);
	int bit;

	for (bit = 0; bit < FRACTION_BITS; bit++) {
		mantissa = mantissa * mantissa >> 31;
		log2 = 2 * log2 + (mantissa >> 32);
		mantissa >>= mantissa >> 32;
	}
	return (u64)((32 << FRACTION_BITS) - log2) * LN2 >> FRACTION_BITS;
}

static u64 draw_arrival_interval_ns(const struct mb_params *params)
{
	if (!params->poisson)
		return params->interval_ns;
	return mul_u64_u32_shr(params->interval_ns, draw_exponential_variate(), FRACTION_BITS);
}

static struct mb_session *get_session(struct mb_context *context)
{
	return container_of(context, struct mb_session, context);
}

static void complete_request(struct mb_request *request, int result)
{
	struct mb_queue *queue = get_session(request->context)->queue;
	unsigned long flags;

	/* Waking under the lock keeps the worker from exiting before this function is done. */
	spin_lock_irqsave(&queue->lock, flags);
	request->err = result;
	list_add_tail(&request->completed_node, &queue->completed_requests);
	wake_up_process(queue->task);
	spin_unlock_irqrestore(&queue->lock, flags);
}

static void request_poll(struct mb_context *context)
{
	struct mb_session *session = get_session(context);

	if (xchg(&session->poll_requested, true))
		return;
	llist_add(&session->poll_node, &session->queue->poll_list);
	wake_up_process(session->queue->task);
}

void mb_queue_init(struct mb_queue *queue, const struct mb_workload *workload,
		   struct mb_accounting *accounting)
{
	queue->workload = workload;
	queue->accounting = accounting;
	queue->task = current;
	timerqueue_init_head(&queue->sessions);
	init_llist_head(&queue->poll_list);
	spin_lock_init(&queue->lock);
	INIT_LIST_HEAD(&queue->completed_requests);
}

void mb_queue_add_session(struct mb_queue *queue, struct mb_session *session)
{
	session->queue = queue;
	session->context.complete = complete_request;
	session->context.request_poll = request_poll;
	timerqueue_init(&session->ready_node);
	timerqueue_add(&queue->sessions, &session->ready_node);
	queue->session_count++;
}

/* @delay_ns applies only without pacing: under paced load a dropped request is not retried. */
static void schedule_session(struct mb_queue *queue, struct mb_session *session, u64 delay_ns)
{
	bool paced = queue->workload->params->interval_ns;

	mb_queue_set_ready_time(queue, session,
				paced ? session->next_arrival_ns :
					queue->accounting->now_ns + delay_ns);
}

void mb_queue_start_session(struct mb_queue *queue, struct mb_session *session)
{
	const struct mb_params *params = queue->workload->params;
	u32 index = session->context.index, remainder;

	queue->tracks_requests = params->interval_ns;
	session->timed_cursor = session->context.cursor;
	session->remaining_ops = div_u64_rem(params->op_limit, params->sessions, &remainder);
	session->remaining_ops += index < remainder;
	if (!params->op_limit)
		session->remaining_ops = U64_MAX;
	/* Stagger the first arrivals, as those of independent senders would be. */
	session->next_arrival_ns = queue->accounting->start_ns;
	if (params->poisson)
		session->next_arrival_ns += draw_arrival_interval_ns(params);
	else
		session->next_arrival_ns += div_u64(params->interval_ns * index, params->sessions);
	schedule_session(queue, session, 0);
}

static void drop_request(struct mb_queue *queue, struct mb_session *session)
{
	mb_accounting_count(queue->accounting, QUEUE_FULL_COUNT, 1);
	WRITE_ONCE(queue->drop_count, queue->drop_count + 1);
	schedule_session(queue, session, RETRY_DELAY_NS);
}

bool mb_queue_track_request(struct mb_queue *queue, struct mb_session *session,
			    struct mb_request *request, int result)
{
	if (mb_session_is_pending(session, result)) {
		list_del(&request->node);
		queue->in_flight_count++;
		session->in_flight_count++;
		session->remaining_ops--;
		schedule_session(queue, session, 0);
	} else if (mb_is_queue_full(result)) {
		drop_request(queue, session);
	} else {
		return false;
	}
	queue->tracks_requests = true;
	return true;
}

static int finish_request(struct mb_queue *queue, struct mb_session *session,
			  struct mb_request *request, int result, u32 *ops)
{
	struct mb_accounting *accounting = queue->accounting;
	u64 latency_ns = max_t(s64, accounting->now_ns - request->start_ns, 0);
	int err = mb_session_check(session, request, result);

	if (err)
		return err;
	++*ops;
	mb_accounting_count(accounting, QUEUED_OPS, 1);
	mb_accounting_count(accounting, QUEUED_NS, latency_ns);
	mb_accounting_record_latency(accounting, session->latency, latency_ns, 1);
	schedule_session(queue, session, 0);
	return 0;
}

static void poll_sessions(struct mb_queue *queue)
{
	struct llist_node *requested = llist_del_all(&queue->poll_list);
	struct mb_session *session, *next;

	llist_for_each_entry_safe(session, next, requested, poll_node) {
		if (xchg(&session->poll_requested, false) && session->in_flight_count)
			session->operation->poll(&session->context);
	}
}

/* Returns whether @request is in flight again. Otherwise its err is the operation's result. */
static bool resume_request(struct mb_session *session, struct mb_request *request)
{
	int result;

	if (request->err)
		return false;
	result = session->operation->resume(request, request->message);
	if (mb_session_is_pending(session, result))
		return true;
	session->accounting->now_ns = mb_now();
	request->err = result;
	return false;
}

static int collect_completions(struct mb_queue *queue, u32 *ops)
{
	struct mb_request *request, *next;
	unsigned long flags;
	LIST_HEAD(completed);
	int err = 0;

	if (queue->in_flight_count) {
		if (!llist_empty(&queue->poll_list))
			poll_sessions(queue);
		spin_lock_irqsave(&queue->lock, flags);
		list_splice_init(&queue->completed_requests, &completed);
		spin_unlock_irqrestore(&queue->lock, flags);
	}
	queue->accounting->now_ns = mb_now();
	list_for_each_entry_safe(request, next, &completed, completed_node) {
		struct mb_session *session = get_session(request->context);

		mb_context_report_progress(&session->context);
		if (unlikely(session->operation->resume) && resume_request(session, request))
			continue;
		queue->in_flight_count--;
		session->in_flight_count--;
		list_add(&request->node, &session->context.idle_requests);
		/* A template such as authenc can meet a full queue after accepting the request. */
		if (unlikely(mb_is_queue_full(request->err))) {
			session->remaining_ops++;
			drop_request(queue, session);
			continue;
		}
		mb_accounting_count(queue->accounting, ASYNC_OPS, 1);
		if (likely(!request->output_is_undefined))
			err = err ?: finish_request(queue, session, request, request->err, ops);
	}
	return err;
}

int mb_queue_submit(struct mb_queue *queue, struct mb_session *session, u32 *ops)
{
	struct mb_request *request = mb_session_get_idle_request(session);
	const struct mb_params *params = queue->workload->params;
	int result = mb_session_call(session, request);

	if (params->interval_ns) {
		request->start_ns = session->next_arrival_ns;
		session->next_arrival_ns += draw_arrival_interval_ns(params);
	}
	if (mb_queue_track_request(queue, session, request, result))
		return 0;
	session->remaining_ops--;
	return finish_request(queue, session, request, result, ops);
}

int mb_queue_step(struct mb_queue *queue, u32 *ops)
{
	u32 budget = queue->workload->params->depth;
	int err = collect_completions(queue, ops);
	struct mb_session *session = mb_queue_get_next_session(queue);

	while (!err && budget-- && queue->accounting->now_ns >= session->ready_node.expires) {
		u32 in_flight_count = queue->in_flight_count;

		err = mb_queue_submit(queue, session, ops);
		/* A call that finished synchronously, or was dropped, ends the step. */
		if (queue->in_flight_count == in_flight_count ||
		    mb_should_yield(current_thread_info()) ||
		    mb_job_is_stopping(queue->workload->job))
			break;
	}
	return err;
}

/* Sleeps until a completion, a poll request or @deadline_ns, which may be MB_NOT_READY. */
static void wait_for_event(struct mb_queue *queue, u64 deadline_ns, bool stoppable)
{
	set_current_state(TASK_IDLE);
	if (list_empty_careful(&queue->completed_requests) &&
	    (!queue->in_flight_count || llist_empty(&queue->poll_list)) &&
	    !(stoppable && mb_job_is_stopping(queue->workload->job))) {
		WRITE_ONCE(queue->idle, !queue->in_flight_count);
		if (deadline_ns == MB_NOT_READY)
			schedule();
		else
			mb_schedule_until(deadline_ns);
		WRITE_ONCE(queue->idle, false);
	}
	__set_current_state(TASK_RUNNING);
}

void mb_queue_wait(struct mb_queue *queue)
{
	u64 ready_ns = mb_queue_get_next_session(queue)->ready_node.expires;

	if (ready_ns == MB_NOT_READY)
		wait_for_event(queue, ready_ns, true);
	else if (queue->accounting->now_ns < ready_ns)
		wait_for_event(queue, min(ready_ns, queue->accounting->phase_end_ns), true);
}

int mb_queue_drain(struct mb_queue *queue)
{
	int first_err = 0;

	while (queue->in_flight_count) {
		u32 ops = 0;
		int err;

		wait_for_event(queue, MB_NOT_READY, false);
		err = collect_completions(queue, &ops);
		first_err = first_err ?: err;
		MB_COUNTER(queue->accounting, RUN_OPS) += ops;
	}
	return first_err;
}

void mb_queue_count_overdue(struct mb_queue *queue)
{
	const struct mb_params *params = queue->workload->params;
	u64 end_ns = queue->accounting->start_ns + params->window_end_ns;
	struct timerqueue_node *node = timerqueue_getnext(&queue->sessions);

	for (; node && params->interval_ns; node = timerqueue_iterate_next(node)) {
		u64 arrival_ns = container_of(node, struct mb_session, ready_node)->next_arrival_ns;

		if (arrival_ns < end_ns)
			MB_COUNTER(queue->accounting, OVERDUE) +=
				div64_u64(end_ns - arrival_ns, params->interval_ns);
	}
}
