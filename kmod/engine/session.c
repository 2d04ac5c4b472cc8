// SPDX-License-Identifier: GPL-2.0-only
#include "engine/session.h"

#include <linux/random.h>
#include <linux/slab.h>
#include <linux/sort.h>

/* Calls of verify_output() are this many operations apart, and this many times their duration. */
#define VERIFY_PERIOD 1024
/* The longest interval after the first call, whose duration may be that of a stall. */
#define MAX_FIRST_VERIFY_INTERVAL_NS NSEC_PER_SEC

#define STACK_OFFSET_MASK 0x3f0

#define CALIBRATION_ROUNDS 9
#define CALIBRATION_CALLS 50

struct mb_session *mb_session_create(struct mb_workload *workload, u32 index,
				     struct mb_accounting *accounting)
{
	struct mb_session *session = kzalloc(sizeof(*session), GFP_KERNEL);

	if (!session)
		return NULL;
	session->latency = kvzalloc(sizeof(*session->latency), GFP_KERNEL);
	if (!session->latency) {
		kfree(session);
		return NULL;
	}
	session->operation = workload->operation;
	session->accounting = accounting;
	session->last_verify_duration_ns = MAX_FIRST_VERIFY_INTERVAL_NS / VERIFY_PERIOD;
	session->context.workload = workload;
	session->context.index = index;
	mb_random_init(&session->context.random, workload->params->crypto.seed, index);
	session->context.counters = accounting->stats.counters;
	session->context.clock = &accounting->clock;
	session->context.in_window = &accounting->in_window;
	INIT_LIST_HEAD(&session->context.idle_requests);
	return session;
}

void mb_session_free(struct mb_session *session)
{
	if (session)
		kvfree(session->latency);
	kfree(session);
}

/* Never inlined or specialized, so that calibration times the same instructions. */
static noinline __noclone int time_call(const struct mb_operation *operation,
					struct mb_request *request, u64 *end_ns)
{
	int result;

	request->start_ns = mb_now();
	result = operation->call(request, request->message);
	*end_ns = mb_now();
	return result;
}

int mb_session_call(struct mb_session *session, struct mb_request *request)
{
	struct mb_accounting *accounting = session->accounting;
	const struct mb_cpu_clock *clock = &accounting->clock;
	unsigned long switch_count = mb_get_switch_count();
	u64 off_cpu_ns = READ_ONCE(clock->off_cpu_ns);
	int result;

	request->message = session->timed_cursor;
	session->timed_cursor = request->message->next;
	session->operation->arm(request, request->message);
	result = time_call(session->operation, request, &accounting->now_ns);
	session->call_cpu_ns = accounting->now_ns - request->start_ns;
	if (unlikely(mb_get_switch_count() != switch_count)) {
		off_cpu_ns = READ_ONCE(clock->off_cpu_ns) - off_cpu_ns;
		/* Discard the sample if a switch was outside the timed section. */
		if (READ_ONCE(clock->switch_out_ns) < request->start_ns ||
		    READ_ONCE(clock->switch_in_ns) > accounting->now_ns ||
		    off_cpu_ns > session->call_cpu_ns)
			return result;
		session->call_cpu_ns -= off_cpu_ns;
	}
	if (likely(!mb_is_queue_full(result)) || mb_session_is_pending(session, result))
		mb_accounting_record_call(accounting, session->call_cpu_ns);
	return result;
}

static int verify_output(struct mb_session *session, struct mb_request *request)
{
	u64 ops = MB_COUNTER(session->accounting, RUN_OPS), now_ns = session->accounting->now_ns;
	u64 duration_ns;
	int err;

	session->next_verify_op = ops + VERIFY_PERIOD;
	if (now_ns < session->next_verify_ns)
		return 0;
	err = session->operation->verify_output(request, request->message);
	duration_ns = mb_now() - now_ns;
	/* The shorter of two durations, so that one stall does not suspend verification. */
	session->next_verify_ns =
		now_ns + VERIFY_PERIOD * min(duration_ns, session->last_verify_duration_ns);
	session->last_verify_duration_ns = duration_ns;
	return err;
}

int mb_session_check(struct mb_session *session, struct mb_request *request, int result)
{
	int err = session->operation->check(request, request->message, result);

	if (err || !session->operation->verify_output ||
	    likely(MB_COUNTER(session->accounting, RUN_OPS) < session->next_verify_op))
		return err;
	return verify_output(session, request);
}

static int call_nothing(struct mb_request *request, const struct mb_message *message)
{
	return 0;
}

static int compare_u32(const void *a, const void *b)
{
	return (*(const u32 *)a > *(const u32 *)b) - (*(const u32 *)a < *(const u32 *)b);
}

/* Means resolve less than one step of a coarse clock, and their median excludes interrupts. */
u32 mb_measure_timer_overhead_ps(void)
{
	static const struct mb_operation empty_operation = { .call = call_nothing };
	u32 mean_ps[CALIBRATION_ROUNDS] = {};
	struct mb_request request = {};
	int round, i;
	u64 end_ns;

	for (round = 0; round < CALIBRATION_ROUNDS; round++) {
		for (i = 0; i < CALIBRATION_CALLS; i++) {
			time_call(&empty_operation, &request, &end_ns);
			mean_ps[round] += min_t(u64, end_ns - request.start_ns, NSEC_PER_MSEC) *
					  (1000 / CALIBRATION_CALLS);
		}
	}
	sort(mean_ps, CALIBRATION_ROUNDS, sizeof(*mean_ps), compare_u32, NULL);
	return mean_ps[CALIBRATION_ROUNDS / 2];
}

noinline int mb_call_at_random_stack_offset(int (*function)(void *data), void *data)
{
	void *padding = __builtin_alloca(get_random_u32() & STACK_OFFSET_MASK);
	int result;

	/* An inlined @function would have its variables above the padding. */
	OPTIMIZER_HIDE_VAR(function);
	result = function(data);
	barrier_data(padding);
	return result;
}
