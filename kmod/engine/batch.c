// SPDX-License-Identifier: GPL-2.0-only
#include "engine/batch.h"

/* A batch grows until it reaches both targets, which amortizes the cost of a step. */
#define TARGET_STEP_OPS 128
#define TARGET_STEP_NS (100 * NSEC_PER_USEC)
#define MAX_STEP_NS (4 * NSEC_PER_MSEC)
#define MAX_ATOMIC_STEP_NS (250 * NSEC_PER_USEC)
#define MIN_STEPS_PER_WINDOW 8

void mb_batch_init(struct mb_batch *batch, const struct mb_params *params, u32 timer_overhead_ps)
{
	u64 window_ns = params->window_end_ns - params->window_start_ns;
	u64 limit_ns = params->softirq || params->no_simd ? MAX_ATOMIC_STEP_NS : MAX_STEP_NS;

	batch->size = 0;
	batch->timer_overhead_ns = DIV_ROUND_CLOSEST(timer_overhead_ps, 1000);
	batch->max_step_ns = min(limit_ns, window_ns / MIN_STEPS_PER_WINDOW);
}

static void resize_batch(struct mb_batch *batch, u32 step_ops, u64 step_ns)
{
	if (step_ns > batch->max_step_ns)
		batch->size = min(batch->size, step_ops) / 2;
	else if (step_ops > batch->size && step_ns < batch->max_step_ns / 2 &&
		 (step_ops < TARGET_STEP_OPS || step_ns < TARGET_STEP_NS))
		batch->size = 2 * batch->size + 1;
}

/* Makes up to @count untimed calls. After an error, @request describes the call that failed. */
static int run_untimed_calls(struct mb_session *session, struct mb_request *request, u32 count,
			     u32 *ops)
{
	u32 remaining = count;
	int err = session->operation->batch(request, &session->context.cursor, &remaining);

	*ops += count - remaining;
	session->accounting->now_ns = mb_now();
	if (unlikely(err)) {
		request->message = session->context.cursor;
		request->start_ns = session->accounting->now_ns;
	}
	return err;
}

int mb_batch_step(struct mb_batch *batch, struct mb_session *session, u32 *ops)
{
	struct mb_request *request = mb_session_get_idle_request(session);
	struct mb_accounting *accounting = session->accounting;
	/* Nonzero if another thread or session has run since this session's last step. */
	u64 wait_ns = accounting->now_ns - session->ready_node.expires;
	u64 off_cpu_ns = READ_ONCE(accounting->clock.off_cpu_ns);
	bool batched = !accounting->cold_call_count && session->operation->batch;
	u32 count = batched ? min_t(u64, batch->size, session->remaining_ops - 1) : 0;
	int err = mb_session_call(session, request);
	u64 start_ns = request->start_ns, call_ns, step_ns;

	call_ns = max_t(s64, session->call_cpu_ns - batch->timer_overhead_ns, 0);
	err = mb_session_check(session, request, err);
	*ops = !err;
	if (!err && count)
		err = run_untimed_calls(session, request, count, ops);
	session->remaining_ops -= *ops;

	step_ns = accounting->now_ns - start_ns;
	off_cpu_ns = min(READ_ONCE(accounting->clock.off_cpu_ns) - off_cpu_ns, step_ns);
	step_ns -= off_cpu_ns;
	wait_ns += off_cpu_ns;
	if (likely(*ops)) {
		mb_accounting_count(accounting, BATCH_NS, step_ns);
		mb_accounting_record_latency(accounting, session->latency, call_ns,
					     *ops - !!wait_ns);
		mb_accounting_record_latency(accounting, session->latency, call_ns + wait_ns,
					     !!wait_ns);
	}
	if (unlikely(err))
		return mb_queue_track_request(session->queue, session, request, err) ? 0 : err;
	resize_batch(batch, *ops, step_ns);
	mb_queue_set_ready_time(session->queue, session, accounting->now_ns);
	return 0;
}
