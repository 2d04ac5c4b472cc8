// SPDX-License-Identifier: GPL-2.0-only
/*
 * Workloads of known cost, which test the instrument. "null" does nothing. "cycles" takes one core
 * cycle for each byte of its size, in a chain of dependent additions.
 */
#include <linux/slab.h>

#include "core/workload.h"
#include "uapi/core_probes.h"

#define CYCLES_PER_ROUND 64

struct synthetic_session {
	struct mb_request request;
	u32 chain_value; /* makes each call depend on the last, so that calls cannot overlap */
	struct mb_message messages[];
};

static void arm_nothing(struct mb_request *request, const struct mb_message *message)
{
}

static int call_nothing(struct mb_request *request, const struct mb_message *message)
{
	barrier();
	return 0;
}

static int call_addition_chain(struct mb_request *request, const struct mb_message *message)
{
	struct synthetic_session *session =
		container_of(request, struct synthetic_session, request);

	MB_REPEAT_INSTRUCTION(MB_ASM_ADD, CYCLES_PER_ROUND, message->bytes / CYCLES_PER_ROUND,
			      session->chain_value);
	return 0;
}

static int check_result(struct mb_request *request, const struct mb_message *message, int result)
{
	return result;
}

MB_DEFINE_OPERATION(null_operation, arm_nothing, call_nothing, check_result);
MB_DEFINE_OPERATION(cycles_operation, arm_nothing, call_addition_chain, check_result);

static u64 get_session_bytes(const struct mb_params *params)
{
	return sizeof(struct synthetic_session) + params->size_count * sizeof(struct mb_message);
}

static int prepare_null(struct mb_workload *workload)
{
	workload->operation = &null_operation;
	strscpy(workload->driver, "null", sizeof(workload->driver));
	return 0;
}

static int prepare_cycles(struct mb_workload *workload)
{
	const struct mb_params *params = workload->params;
	u32 i;

	if (!MB_HAS_CORE_PROBES)
		return mb_job_fail(workload->job, MACBENCH_STATUS_NOT_FOUND,
				   "workload cycles does not support this architecture");
	for (i = 0; i < params->size_count; i++) {
		if (!params->sizes[i] || params->sizes[i] % CYCLES_PER_ROUND)
			return mb_job_fail(workload->job, MACBENCH_STATUS_BAD_PARAMETER,
					   "size %u is not a positive multiple of %d",
					   params->sizes[i], CYCLES_PER_ROUND);
	}
	workload->operation = &cycles_operation;
	strscpy(workload->driver, "cycles", sizeof(workload->driver));
	return 0;
}

static int open_session(struct mb_context *context)
{
	const struct mb_params *params = context->workload->params;
	struct synthetic_session *session = kvzalloc(get_session_bytes(params), GFP_KERNEL);
	u32 i;

	if (!session)
		return -ENOMEM;
	for (i = 0; i < params->size_count; i++) {
		session->messages[i].next = &session->messages[(i + 1) % params->size_count];
		session->messages[i].bytes = params->sizes[i];
	}
	context->data = session;
	context->cursor = session->messages;
	mb_context_add_request(context, &session->request);
	return 0;
}

static void close_session(struct mb_context *context)
{
	kvfree(context->data);
}

const struct mb_workload_ops mb_workload_null = {
	.get_session_bytes = get_session_bytes,
	.prepare = prepare_null,
	.open = open_session,
	.close = close_session,
};

const struct mb_workload_ops mb_workload_cycles = {
	.get_session_bytes = get_session_bytes,
	.prepare = prepare_cycles,
	.open = open_session,
	.close = close_session,
};
