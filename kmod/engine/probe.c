// SPDX-License-Identifier: GPL-2.0-only
#include "engine/probe.h"

#include <linux/slab.h>

/* The calls in a batch double until they last the minimum, or the whole batch the maximum. */
#define MIN_BATCH_NS (15 * NSEC_PER_USEC)
#define MAX_BATCH_NS (100 * NSEC_PER_USEC)
#define MAX_CALLS_PER_MESSAGE BIT(20)

#define PMU_ATTEMPTS 4
#define PMU_PROBE_COUNT 64

/* How a batch makes its calls, from the least overhead to the most. */
enum batch_method {
	REPEAT_CALL,	 /* arm once, then only call */
	SUBTRACT_ARMING, /* arm each call, which destroys an input that it authenticates */
	CHECK_CALLS,	 /* as in the window, for calls with distinct buffers or keys */
};

struct prober {
	struct mb_session *session;
	struct mb_probe_results *results;
	u32 timer_overhead_ns;
	u32 calls_per_message;
	u64 deadline_ns;
	enum batch_method method;
};

static u32 get_elapsed_ns(const struct prober *prober, u64 start_ns)
{
	return clamp_t(s64, mb_now() - start_ns - prober->timer_overhead_ns, 0, U32_MAX);
}

static u32 time_probe(const struct prober *prober, void (*probe)(void))
{
	u64 start_ns = mb_now();

	probe();
	return get_elapsed_ns(prober, start_ns);
}

static u64 read_now_ns(void)
{
	return mb_now();
}

static u64 count_clock_probe_cycles(struct mb_accounting *accounting, u32 probe_count)
{
	u64 start_cycles = mb_accounting_read_cycles(accounting), end_cycles;

	while (probe_count--)
		mb_run_clock_probe();
	end_cycles = mb_accounting_read_cycles(accounting);
	return start_cycles && end_cycles ? end_cycles - start_cycles : U64_MAX;
}

/* Returns 0 without a PMU. The difference of two counts excludes the cost of reading it. */
static u32 calibrate_with_pmu(struct mb_accounting *accounting)
{
	u64 empty_cycles = U64_MAX, probe_cycles = U64_MAX;
	int i;

	for (i = 0; i < PMU_ATTEMPTS && mb_accounting_read_cycles(accounting); i++) {
		empty_cycles = min(empty_cycles, count_clock_probe_cycles(accounting, 0));
		probe_cycles =
			min(probe_cycles, count_clock_probe_cycles(accounting, PMU_PROBE_COUNT));
	}
	if (probe_cycles == U64_MAX || probe_cycles <= empty_cycles)
		return 0;
	/* The latency of a multiplication is a whole number of cycles. */
	return DIV_ROUND_CLOSEST_ULL(probe_cycles - empty_cycles,
				     PMU_PROBE_COUNT * MB_CLOCK_PROBE_MULTIPLIES) *
	       MB_CLOCK_PROBE_MULTIPLIES;
}

static enum batch_method choose_batch_method(const struct mb_session *session)
{
	const struct mb_params *params = session->context.workload->params;
	const struct mb_crypto_params *crypto = &params->crypto;

	if (!session->operation->repeat || params->working_set_bytes ||
	    crypto->operation == MACBENCH_OP_KEY)
		return CHECK_CALLS;
	if (crypto->in_place && mb_api_is_aead(crypto->api) &&
	    crypto->operation != MACBENCH_OP_ENCRYPT)
		return SUBTRACT_ARMING;
	return REPEAT_CALL;
}

/* Sets *@ns to the time of arming and calling, minus that of arming alone. */
static int time_rearmed_calls(const struct prober *prober, struct mb_request *request,
			      int expected, u32 *ns)
{
	const struct mb_operation *operation = prober->session->operation;
	const struct mb_message *message = request->message;
	u32 count = prober->calls_per_message, arming_ns, i;
	u64 start_ns = mb_now();
	int result = expected;

	for (i = 0; i < count; i++)
		operation->arm(request, message);
	arming_ns = get_elapsed_ns(prober, start_ns);
	start_ns = mb_now();
	for (i = 0; i < count && result == expected; i++) {
		operation->arm(request, message);
		result = operation->call(request, message);
	}
	*ns = get_elapsed_ns(prober, start_ns);
	*ns -= min(arming_ns, *ns);
	return result;
}

/* Makes one checked call of the next message, then times repetitions of it without checks. */
static int time_repeated_calls(struct prober *prober, struct mb_request *request,
			       struct mb_probe_sample *sample)
{
	struct mb_session *session = prober->session;
	int expected = mb_session_call(session, request);
	int result = mb_session_check(session, request, expected);
	u32 ns;

	if (result)
		return result;
	MB_COUNTER(session->accounting, RUN_OPS)++;
	request->output_is_undefined = true;
	if (prober->method == SUBTRACT_ARMING) {
		result = time_rearmed_calls(prober, request, expected, &ns);
	} else {
		u64 start_ns = mb_now();

		result = session->operation->repeat(request, request->message,
						    prober->calls_per_message, expected);
		ns = get_elapsed_ns(prober, start_ns);
	}
	/* A driver may overwrite the IV, and a tag that covers the plaintext then fails. */
	if (result != expected && result == -EBADMSG && prober->method == REPEAT_CALL) {
		prober->method = SUBTRACT_ARMING;
		return 0;
	}
	if (result == -EBADMSG && !expected)
		return mb_session_check(session, request, result);
	if (result != expected)
		return result ?: MB_WRONG_OUTPUT;
	sample->batch_ns += ns;
	sample->ops += prober->calls_per_message;
	MB_COUNTER(session->accounting, RUN_OPS) += prober->calls_per_message;
	return 0;
}

/* Times the next messages with their arming and checking. A reschedule shortens the batch. */
static int time_checked_calls(struct prober *prober, struct mb_request *request,
			      struct mb_probe_sample *sample)
{
	struct mb_session *session = prober->session;
	const struct mb_operation *operation = session->operation;
	const struct mb_message **cursor = &session->context.cursor;
	u32 remaining = prober->calls_per_message;
	u64 start_ns = mb_now();
	int err = operation->batch ? operation->batch(request, cursor, &remaining) :
				     mb_run_batch(operation, request, cursor, &remaining);

	sample->batch_ns += get_elapsed_ns(prober, start_ns);
	sample->ops += prober->calls_per_message - remaining;
	MB_COUNTER(session->accounting, RUN_OPS) += prober->calls_per_message - remaining;
	request->message = *cursor;
	return err;
}

/* Times an equal number of calls of each size. Leaves sample->ops 0 if anything interfered. */
static int time_batch(struct prober *prober, struct mb_probe_sample *sample)
{
	struct mb_session *session = prober->session;
	const struct mb_workload *workload = session->context.workload;
	u32 size_count = workload->params->size_count, i;
	unsigned long switch_count = mb_get_switch_count();
	int err = 0;

	for (i = 0; i < size_count && !err; i++) {
		struct mb_request *request = mb_session_get_idle_request(session);

		mb_enter_call_context(workload);
		err = prober->method == CHECK_CALLS ? time_checked_calls(prober, request, sample) :
						      time_repeated_calls(prober, request, sample);
		mb_leave_call_context(workload);
		if (err && mb_queue_track_request(session->queue, session, request, err))
			err = mb_queue_drain(session->queue);
		request->output_is_undefined = false;
		if (mb_now() > prober->deadline_ns || mb_job_is_stopping(workload->job) ||
		    mb_should_yield(current_thread_info()))
			break;
	}
	if (sample->ops != size_count * prober->calls_per_message ||
	    mb_get_switch_count() != switch_count)
		sample->ops = 0;
	return err;
}

static int probe_session(void *data)
{
	struct prober *prober = data;
	struct mb_probe_results *results = prober->results;
	const struct mb_context *context = &prober->session->context;
	const struct mb_params *params = context->workload->params;
	u32 end = results->sample_count + MACBENCH_MAX_PROBE_SAMPLES / params->sessions;
	int err = 0;

	prober->deadline_ns = mb_now() + div_u64(params->probe_ns, params->sessions);
	while (!err && results->sample_count < end && mb_now() < prober->deadline_ns &&
	       !mb_job_is_stopping(context->workload->job)) {
		struct mb_probe_sample *sample = &results->samples[results->sample_count++];
		u64 start_ns = mb_now();
		bool is_short;

		sample->session = context->index;
		err = time_batch(prober, sample);
		/* In a short batch, the error of the timer's overhead is significant. */
		is_short = sample->batch_ns < MIN_BATCH_NS && mb_now() - start_ns < MAX_BATCH_NS;
		sample->clock_ns = time_probe(prober, mb_run_clock_probe);
		sample->contention_ns = time_probe(prober, mb_run_contention_probe);
		if (sample->ops && is_short && prober->calls_per_message < MAX_CALLS_PER_MESSAGE) {
			prober->calls_per_message *= 2;
			sample->ops = 0;
		}
		mb_yield_if_needed();
	}
	return err;
}

int mb_probe_sessions(struct mb_session *const *sessions, u32 timer_overhead_ps,
		      struct mb_probe_results *results)
{
	const struct mb_params *params = sessions[0]->context.workload->params;
	struct prober prober = {
		.results = results,
		.timer_overhead_ns = DIV_ROUND_CLOSEST(timer_overhead_ps, 1000),
		.calls_per_message = 1,
		.method = choose_batch_method(sessions[0]),
	};
	int err = 0;
	u32 i;

	results->samples =
		kvcalloc(MACBENCH_MAX_PROBE_SAMPLES, sizeof(*results->samples), GFP_KERNEL);
	if (!results->samples)
		return -ENOMEM;
	results->clock_probe_cycles = calibrate_with_pmu(sessions[0]->accounting);
	if (!results->clock_probe_cycles)
		results->clock_probe_cycles = mb_calibrate_clock_probe(read_now_ns);

	for (i = 0; i < params->sessions && !err; i++) {
		prober.session = sessions[i];
		err = mb_call_at_random_stack_offset(probe_session, &prober);
	}
	return err;
}
