// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/run.h"

#include <errno.h>
#include <netlink/genl/genl.h>
#include <unistd.h>

#include "util/interrupt.h"

/* A program that was just killed may not have closed its socket yet. */
#define BUSY_ATTEMPTS 20
#define BUSY_DELAY_US 100000

static void put_u64_if_set(struct nl_msg *message, int type, uint64_t value)
{
	if (value)
		nla_put_u64(message, type, value);
}

static void put_attributes(struct nl_msg *message, const struct run_request *request)
{
	array_for_each(attribute, request->attributes) {
		/* A paced cell also makes unpaced runs. */
		if (attribute->type == MACBENCH_A_JOB_POISSON && !request->interval_ns)
			continue;
		if (attribute->size == sizeof(uint64_t))
			nla_put_u64(message, attribute->type, attribute->value);
		else if (attribute->size)
			nla_put_u32(message, attribute->type, attribute->value);
		else
			nla_put_flag(message, attribute->type);
	}
}

static struct nl_msg *create_run_message(const struct run_request *request)
{
	struct nl_msg *message = link_create_message(MACBENCH_CMD_RUN_START);

	put_crypto_params(message, &request->crypto_params);
	if (request->workload_name)
		nla_put_string(message, MACBENCH_A_JOB_WORKLOAD, request->workload_name);
	for (size_t i = 0; i < request->socket_count; i++)
		nla_put_u32(message, MACBENCH_A_JOB_SOCKET, request->sockets[i]);
	if (request->attributes)
		put_attributes(message, request);
	put_u32_if_set(message, MACBENCH_A_JOB_OPERATION, request->crypto_params.operation);
	if (request->reference && *request->reference)
		nla_put_string(message, MACBENCH_A_JOB_REFERENCE, request->reference);
	if (request->keyed)
		nla_put_u32(message, MACBENCH_A_JOB_KEY_SIZE, request->key_bytes);
	for (size_t i = 0; i < request->size_count; i++)
		nla_put_u32(message, MACBENCH_A_JOB_SIZE, request->sizes[i]);
	for (int cpu = 0; request->cpus && cpu < CPU_SETSIZE; cpu++) {
		if (CPU_ISSET(cpu, request->cpus))
			nla_put_u32(message, MACBENCH_A_JOB_CPU, cpu);
	}
	put_u64_if_set(message, MACBENCH_A_JOB_WORKING_SET, request->working_set_bytes);
	put_u32_if_set(message, MACBENCH_A_JOB_SESSIONS, request->sessions);
	put_u32_if_set(message, MACBENCH_A_JOB_DEPTH, request->depth);
	put_flag_if(message, MACBENCH_A_JOB_HOLD, request->hold);
	put_u64_if_set(message, MACBENCH_A_JOB_DURATION_NS, request->timing.duration_ns);
	put_u64_if_set(message, MACBENCH_A_JOB_WINDOW_START_NS, request->timing.window_start_ns);
	put_u64_if_set(message, MACBENCH_A_JOB_WINDOW_END_NS, request->timing.window_end_ns);
	put_u64_if_set(message, MACBENCH_A_JOB_OP_LIMIT, request->op_limit);
	put_u64_if_set(message, MACBENCH_A_JOB_INTERVAL_NS, request->interval_ns);
	put_u64_if_set(message, MACBENCH_A_JOB_PROBE_NS, request->probe_ns);
	return message;
}

static void read_values(uint64_t *values, int count, struct nlattr *nest)
{
	struct nlattr *attr;
	int remaining;

	if (!nest)
		return;
	nla_for_each_nested(attr, nest, remaining) {
		if (nla_type(attr) < count)
			values[nla_type(attr)] = attr_get_number(attr);
	}
}

static void read_session(struct nlattr **attrs, const struct nlmsghdr *reply, void *data)
{
	uint64_t index = attr_get_number(attrs[MACBENCH_A_RESULT_SESSION]);
	struct run_result *result = data;
	struct run_session *session;

	if (index >= result->session_count)
		return;
	session = &result->sessions[index];
	session->pid = attr_get_number(attrs[MACBENCH_A_RESULT_PID]);
	session->cpu = attr_get_number(attrs[MACBENCH_A_RESULT_CPU]);
	session->p99_ns = attr_get_number(attrs[MACBENCH_A_RESULT_P99_NS]);
	read_values(session->counters, ARRAY_SIZE(session->counters),
		    attrs[MACBENCH_A_RESULT_COUNTERS]);
}

static void read_bucket(struct nlattr **attrs, const struct nlmsghdr *reply, void *data)
{
	struct run_result *result = data;

	result->buckets =
		xreallocarray(result->buckets, result->bucket_count + 1, sizeof(*result->buckets));
	result->buckets[result->bucket_count++] =
		(struct bucket){ attr_get_number(attrs[MACBENCH_A_RESULT_LATENCY_NS]),
				 attr_get_number(attrs[MACBENCH_A_RESULT_COUNT]) };
}

static void read_probe_sample(struct nlattr **attrs, const struct nlmsghdr *reply, void *data)
{
	struct run_result *result = data;

	*array_add(&result->probe_samples) = (struct mb_probe_sample){
		.session = attr_get_number(attrs[MACBENCH_A_RESULT_SESSION]),
		.ops = attr_get_number(attrs[MACBENCH_A_RESULT_BATCH_OPS]),
		.batch_ns = attr_get_number(attrs[MACBENCH_A_RESULT_BATCH_NS]),
		.clock_ns = attr_get_number(attrs[MACBENCH_A_RESULT_CLOCK_PROBE_NS]),
		.contention_ns = attr_get_number(attrs[MACBENCH_A_RESULT_CONTENTION_PROBE_NS]),
	};
}

static void read_totals(struct nlattr **attrs, const struct nlmsghdr *reply, void *data)
{
	struct run_result *result = data;
	struct nlattr *attr;
	int remaining, slice = 0;

	attr_copy_name(result->driver, attrs[MACBENCH_A_RESULT_DRIVER]);
	result->timer_overhead_ns =
		(double)attr_get_number(attrs[MACBENCH_A_RESULT_TIMER_OVERHEAD_PS]) / 1000;
	result->threads = attr_get_number(attrs[MACBENCH_A_RESULT_THREADS]);
	result->scheduler_clock = attrs[MACBENCH_A_RESULT_SCHEDULER_CLOCK];
	result->clock_probe_cycles = attr_get_number(attrs[MACBENCH_A_RESULT_CLOCK_PROBE_CYCLES]);
	result->late_ns = attr_get_number(attrs[MACBENCH_A_RESULT_LATE_NS]);
	read_values(result->counters, ARRAY_SIZE(result->counters),
		    attrs[MACBENCH_A_RESULT_COUNTERS]);
	read_values(result->system, ARRAY_SIZE(result->system), attrs[MACBENCH_A_RESULT_SYSTEM]);
	nla_for_each_attr(attr, nlmsg_attrdata(reply, GENL_HDRLEN),
			  nlmsg_attrlen(reply, GENL_HDRLEN), remaining) {
		if (nla_type(attr) == MACBENCH_A_RESULT_SLICE && slice < MACBENCH_SLICES)
			result->slices[slice++] =
				(double)attr_get_number(attr) / MACBENCH_WORK_PER_OP;
	}
}

int run_check(const struct run_request *request)
{
	struct nl_msg *message = create_run_message(request);

	nla_put_flag(message, MACBENCH_A_JOB_DRY_RUN);
	return link_call(message, nullptr, nullptr);
}

int run_start(const struct run_request *request, struct run_result *result)
{
	int err, attempts = BUSY_ATTEMPTS;

	*result = (struct run_result){ .session_count = request->sessions ? request->sessions : 1 };
	result->sessions = xcalloc(result->session_count, sizeof(*result->sessions));
	while ((err = link_call(create_run_message(request), nullptr, nullptr)) == -EBUSY &&
	       --attempts && !is_interrupted())
		usleep(BUSY_DELAY_US);
	if (err || !request->hold)
		return err;
	err = link_wait(MACBENCH_STATE_READY, nullptr, nullptr, nullptr);
	return err ? err :
		     link_call(link_create_message(MACBENCH_CMD_SESSION_GET), read_session, result);
}

int run_go(uint64_t start_ns)
{
	struct nl_msg *message = link_create_message(MACBENCH_CMD_RUN_GO);

	nla_put_u64(message, MACBENCH_A_JOB_START_NS, start_ns);
	return link_call(message, nullptr, nullptr);
}

int run_finish(struct run_result *result, void (*show_progress)(void))
{
	int err = link_wait(MACBENCH_STATE_DONE, show_progress, read_totals, result);

	if (!err)
		err = link_call(link_create_message(MACBENCH_CMD_SESSION_GET), read_session,
				result);
	if (!err && result->clock_probe_cycles)
		err = link_call(link_create_message(MACBENCH_CMD_PROBE_GET), read_probe_sample,
				result);
	return err ? err :
		     link_call(link_create_message(MACBENCH_CMD_LATENCY_GET), read_bucket, result);
}

void run_abandon(void)
{
	autofree char *cause = xstrdup(error_get_message());

	link_stop_job();
	error_record("%s", cause);
}

void run_result_free(struct run_result *result)
{
	free(result->sessions);
	free(result->buckets);
	free(result->probe_samples.items);
	*result = (struct run_result){};
}
