// SPDX-License-Identifier: GPL-2.0-only
#include "netlink/reply.h"

#include "engine/run.h"

static int put_u64(struct sk_buff *reply, int type, u64 value)
{
	return nla_put_u64_64bit(reply, type, value, MACBENCH_A_RESULT_PAD);
}

/* Puts @values, which are indexed by attribute and end where the set has its @pad. */
static int put_values(struct sk_buff *reply, int type, const u64 *values, int pad)
{
	struct nlattr *nest = nla_nest_start(reply, type);
	int i;

	if (!nest)
		return -EMSGSIZE;
	for (i = 1; i < pad; i++) {
		if (nla_put_u64_64bit(reply, i, values[i], pad))
			return -EMSGSIZE;
	}
	nla_nest_end(reply, nest);
	return 0;
}

static int put_counters(struct sk_buff *reply, const u64 *counters)
{
	return put_values(reply, MACBENCH_A_RESULT_COUNTERS, counters, MACBENCH_A_COUNTERS_PAD);
}

static int put_run(struct sk_buff *reply, const struct mb_run *run)
{
	const struct mb_probe_results *probe = &run->pool.probe;
	u64 late_ns = run->requested_start_ns ? run->pool.start_ns - run->requested_start_ns : 0;
	int i;

	if (nla_put_string(reply, MACBENCH_A_RESULT_DRIVER, run->pool.workload.driver) ||
	    nla_put_u32(reply, MACBENCH_A_RESULT_TIMER_OVERHEAD_PS, run->pool.timer_overhead_ps) ||
	    nla_put_u32(reply, MACBENCH_A_RESULT_THREADS, run->pool.worker_count) ||
	    (MB_USES_SCHEDULER_CLOCK && nla_put_flag(reply, MACBENCH_A_RESULT_SCHEDULER_CLOCK)) ||
	    put_u64(reply, MACBENCH_A_RESULT_LATE_NS, late_ns) ||
	    put_counters(reply, run->total.counters) ||
	    put_values(reply, MACBENCH_A_RESULT_SYSTEM, run->system.ns, MACBENCH_A_SYSTEM_PAD))
		return -EMSGSIZE;
	if (nla_put_u32(reply, MACBENCH_A_RESULT_CLOCK_PROBE_CYCLES, probe->clock_probe_cycles))
		return -EMSGSIZE;
	for (i = 0; i < MACBENCH_SLICES; i++) {
		if (put_u64(reply, MACBENCH_A_RESULT_SLICE, run->total.slices[i]))
			return -EMSGSIZE;
	}
	return 0;
}

int mb_reply_put_job(struct sk_buff *reply, struct mb_job *job)
{
	enum macbench_state state = mb_job_get_state(job);

	if (nla_put_u32(reply, MACBENCH_A_RESULT_STATE, state))
		return -EMSGSIZE;
	if (state != MACBENCH_STATE_DONE)
		return 0;
	if (nla_put_u32(reply, MACBENCH_A_RESULT_STATUS, job->status))
		return -EMSGSIZE;
	if (job->status != MACBENCH_STATUS_OK)
		return nla_put_string(reply, MACBENCH_A_RESULT_MESSAGE, job->message);
	return mb_job_to_run(job) ? put_run(reply, mb_job_to_run(job)) : job->ops->put(job, reply);
}

static bool has_succeeded(struct mb_job *job)
{
	return mb_job_get_state(job) == MACBENCH_STATE_DONE && job->status == MACBENCH_STATUS_OK;
}

/* Sessions that share a worker get shares of its counters in proportion to their operations. */
static int put_session_results(struct sk_buff *reply, const struct mb_worker *worker,
			       const struct mb_session *session)
{
	u64 ops = mb_histogram_get_count(session->latency), counters[MACBENCH_A_COUNTERS_PAD];
	u64 worker_ops = MB_COUNTER(&worker->accounting, OPS);
	int i;

	memcpy(counters, worker->accounting.stats.counters, sizeof(counters));
	for (i = 0; i < ARRAY_SIZE(counters) && worker_ops && ops != worker_ops; i++) {
		if (!mb_counter_is_maximum(i))
			counters[i] = mul_u64_u64_div_u64(counters[i], ops, worker_ops);
	}
	return put_counters(reply, counters) ?:
					       put_u64(reply, MACBENCH_A_RESULT_P99_NS,
						       mb_histogram_get_p99_ns(session->latency));
}

int mb_reply_put_session(struct sk_buff *reply, struct mb_job *job, long *position,
			 struct netlink_ext_ack *extack)
{
	const struct mb_run *run = mb_job_to_run(job);
	bool succeeded = has_succeeded(job);
	const struct mb_worker *worker;
	int cpu;

	if (!run || (!succeeded && mb_job_get_state(job) != MACBENCH_STATE_READY))
		return mb_reject(extack, -ENODATA,
				 "the job is not a run that is ready or succeeded");
	if (*position >= run->params.sessions)
		return -ENOENT;
	worker = mb_run_get_worker(run, *position);
	/* A held run may be released meanwhile, and then any of its CPUs is a valid answer. */
	cpu = data_race(worker->accounting.cpu);
	if (nla_put_u32(reply, MACBENCH_A_RESULT_SESSION, *position) ||
	    nla_put_u32(reply, MACBENCH_A_RESULT_PID, worker->pid) ||
	    nla_put_u32(reply, MACBENCH_A_RESULT_CPU, cpu) ||
	    (succeeded && put_session_results(reply, worker, run->pool.sessions[*position])))
		return -EMSGSIZE;
	++*position;
	return 0;
}

int mb_reply_put_bucket(struct sk_buff *reply, struct mb_job *job, struct nlattr **attrs,
			long *position, struct netlink_ext_ack *extack)
{
	const struct nlattr *session = attrs ? attrs[MACBENCH_A_RESULT_SESSION] : NULL;
	const struct mb_run *run = mb_job_to_run(job);
	const struct mb_histogram *histogram;

	if (!run || !has_succeeded(job))
		return mb_reject(extack, -ENODATA, "the job is not a run that succeeded");
	if (session && nla_get_u32(session) >= run->params.sessions)
		return mb_reject(extack, -ERANGE, "session is not less than the run's sessions");
	histogram = session ? run->pool.sessions[nla_get_u32(session)]->latency : &run->latency;

	while (*position < MB_HISTOGRAM_BUCKETS && !histogram->count[*position])
		++*position;
	if (*position == MB_HISTOGRAM_BUCKETS)
		return -ENOENT;
	if (put_u64(reply, MACBENCH_A_RESULT_LATENCY_NS, mb_histogram_get_midpoint_ns(*position)) ||
	    put_u64(reply, MACBENCH_A_RESULT_COUNT, histogram->count[*position]))
		return -EMSGSIZE;
	++*position;
	return 0;
}

int mb_reply_put_probe_sample(struct sk_buff *reply, struct mb_job *job, long *position,
			      struct netlink_ext_ack *extack)
{
	const struct mb_run *run = mb_job_to_run(job);
	const struct mb_probe_sample *sample;

	if (!run || !has_succeeded(job))
		return mb_reject(extack, -ENODATA, "the job is not a run that succeeded");
	if (*position >= run->pool.probe.sample_count)
		return -ENOENT;
	sample = &run->pool.probe.samples[*position];
	if (nla_put_u32(reply, MACBENCH_A_RESULT_SESSION, sample->session) ||
	    nla_put_u32(reply, MACBENCH_A_RESULT_BATCH_OPS, sample->ops) ||
	    nla_put_u32(reply, MACBENCH_A_RESULT_BATCH_NS, sample->batch_ns) ||
	    nla_put_u32(reply, MACBENCH_A_RESULT_CLOCK_PROBE_NS, sample->clock_ns) ||
	    nla_put_u32(reply, MACBENCH_A_RESULT_CONTENTION_PROBE_NS, sample->contention_ns))
		return -EMSGSIZE;
	++*position;
	return 0;
}
