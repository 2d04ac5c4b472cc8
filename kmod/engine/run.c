// SPDX-License-Identifier: GPL-2.0-only
#include "engine/run.h"

#include <linux/slab.h>

#include "engine/hotplug.h"

#define WATCHDOG_PERIOD_NS (500 * NSEC_PER_MSEC)
#define MAX_START_DELAY_NS (10LL * NSEC_PER_SEC)
#define NO_DEADLINE U64_MAX

/* How long a run with an operation limit may drop every request. */
#define PROGRESS_TIMEOUT_S 4

/* Each 2^27 ns of the workers' CPU time counts as progress: they are not waiting for a driver. */
#define CPU_PROGRESS_SHIFT 27

/* Sums over the workers. A stale or torn value only delays a timeout. */
struct progress {
	u64 ops, drop_count, event_count;
};

struct watchdog {
	struct progress at_last_event, at_last_op;
	u64 last_event_ns, last_op_ns;
};

static void check_hotplug(struct mb_run *run)
{
	if (mb_hotplug_get_count() != run->hotplug_count ||
	    !cpumask_subset(&run->params.cpus, cpu_active_mask))
		mb_job_fail(&run->job, MACBENCH_STATUS_CPU_OFFLINE,
			    "a CPU went offline or came online during the run");
}

/* Returns whether all workers are idle. */
static bool read_progress(struct mb_run *run, struct progress *progress)
{
	bool idle = true;
	u64 runtime_ns = 0;
	u32 i;

	for (i = 0; i < run->created_count; i++) {
		const struct mb_worker *worker = run->workers[i];

		/* The worker updates this without a lock. */
		progress->ops += data_race(MB_COUNTER(&worker->accounting, RUN_OPS));
		/* Likewise for the scheduler. */
		runtime_ns += data_race(worker->task->se.sum_exec_runtime);
		progress->drop_count += READ_ONCE(worker->queue.drop_count);
		idle &= READ_ONCE(worker->queue.idle);
	}
	progress->event_count = progress->ops + (runtime_ns >> CPU_PROGRESS_SHIFT);
	for (i = 0; i < run->params.sessions; i++) {
		const struct mb_session *session = READ_ONCE(run->pool.sessions[i]);

		if (session)
			progress->event_count += READ_ONCE(session->context.progress_count);
	}
	return idle;
}

static void check_progress(struct mb_run *run, struct watchdog *watchdog)
{
	struct progress progress = {};
	bool idle = read_progress(run, &progress);
	u64 now_ns = mb_now();

	if (idle || progress.event_count != watchdog->at_last_event.event_count) {
		watchdog->at_last_event = progress;
		watchdog->last_event_ns = now_ns;
	} else if (now_ns - watchdog->last_event_ns > (u64)MB_STALL_S * NSEC_PER_SEC) {
		mb_job_mark_hung(&run->job);
	}
	/* A dropped request is retried, so nothing else would end a run that counts operations. */
	if (progress.ops != watchdog->at_last_op.ops ||
	    progress.drop_count == watchdog->at_last_op.drop_count) {
		watchdog->at_last_op = progress;
		watchdog->last_op_ns = now_ns;
	} else if (run->params.op_limit &&
		   now_ns - watchdog->last_op_ns > (u64)PROGRESS_TIMEOUT_S * NSEC_PER_SEC) {
		mb_job_fail(&run->job, MACBENCH_STATUS_ERROR,
			    "for %d s, every request was lost, rejected or refused by a full queue",
			    PROGRESS_TIMEOUT_S);
	}
}

static u32 count_opening_workers(struct mb_run *run)
{
	return run->created_count - atomic_read(&run->pool.opened_count);
}

/* Opening a session makes calls too, so the number of workers that do so at once is limited. */
static bool can_create_worker(struct mb_run *run)
{
	/* The first worker checks the time of a call, and does so alone. */
	u32 limit = atomic_read(&run->pool.opened_count) ?
			    MB_MAX_CPU_WEIGHT * cpumask_weight(&run->params.cpus) :
			    1;

	return count_opening_workers(run) < limit || mb_job_is_stopping(&run->job);
}

static bool are_workers_open(struct mb_run *run)
{
	return !count_opening_workers(run) || mb_job_is_stopping(&run->job);
}

static bool is_released(struct mb_run *run)
{
	/* Pairs with the release store in mb_run_release(). */
	return smp_load_acquire(&run->released) || mb_job_is_stopping(&run->job);
}

static bool are_workers_finished(struct mb_run *run)
{
	return atomic_read_acquire(&run->pool.finished_count) == run->created_count;
}

static bool is_finished_or_stopping(struct mb_run *run)
{
	return are_workers_finished(run) || mb_job_is_stopping(&run->job);
}

/* Sleeps until @condition holds or @deadline_ns, and checks for hotplug and a hung driver. */
static void wait_until(struct mb_run *run, bool (*condition)(struct mb_run *), u64 deadline_ns)
{
	u64 now_ns = mb_now();
	struct watchdog watchdog = { .last_event_ns = now_ns, .last_op_ns = now_ns };

	while (now_ns < deadline_ns) {
		u64 delay_ns = min_t(u64, deadline_ns - now_ns, WATCHDOG_PERIOD_NS);

		if (!wait_event_hrtimeout(run->job.wait, condition(run), ns_to_ktime(delay_ns)))
			break;
		if (delay_ns == WATCHDOG_PERIOD_NS) {
			check_hotplug(run);
			check_progress(run, &watchdog);
		}
		now_ns = mb_now();
	}
}

static void create_workers(struct mb_run *run)
{
	int cpu = -1;

	while (run->created_count < run->pool.worker_count && !mb_job_is_stopping(&run->job)) {
		struct mb_worker *worker;

		cpu = cpumask_next(cpu, &run->params.cpus);
		if (cpu >= nr_cpu_ids)
			cpu = cpumask_first(&run->params.cpus);
		worker = mb_worker_create(&run->pool, run->created_count, cpu);
		if (!mb_job_check_error(&run->job, "creating a thread", PTR_ERR_OR_ZERO(worker)))
			run->workers[run->created_count++] = worker;
		wait_until(run, can_create_worker, NO_DEADLINE);
	}
	wait_until(run, are_workers_open, NO_DEADLINE);
}

static void wake_workers(struct mb_run *run)
{
	u32 i;

	for (i = 0; i < run->created_count; i++) {
		wake_up_process(run->workers[i]->task);
		if (i % 1024 == 1023)
			cond_resched();
	}
}

static void measure_window(struct mb_run *run)
{
	const struct mb_params *params = &run->params;
	struct mb_worker_pool *pool = &run->pool;

	if (params->hold) {
		mb_job_publish(&run->job, MACBENCH_STATE_READY);
		wait_until(run, is_released, NO_DEADLINE);
		mb_job_publish(&run->job, MACBENCH_STATE_BUSY);
		if (mb_job_is_stopping(&run->job))
			return;
	}
	pool->start_ns = max(pool->start_ns, mb_now());
	/* Pairs with the acquire load in wait_for_start(). */
	smp_store_release(&pool->started, true);
	wake_workers(run);

	wait_until(run, is_finished_or_stopping, pool->start_ns + params->window_start_ns);
	mb_system_times_read(&run->system);
	wait_until(run, is_finished_or_stopping, pool->start_ns + params->window_end_ns);
	mb_system_times_read_elapsed(&run->system);
	wait_until(run, is_finished_or_stopping, NO_DEADLINE);
}

static void join_workers(struct mb_run *run)
{
	u32 i;

	wake_workers(run);
	/* After a hang this lasts until the driver completes its requests: it owns their memory. */
	wait_until(run, are_workers_finished, NO_DEADLINE);
	check_hotplug(run);
	for (i = 0; i < run->created_count; i++) {
		struct mb_worker *worker = run->workers[i];

		mb_worker_join(worker);
		MB_COUNTER(&worker->accounting, PMU_SESSIONS) *= worker->queue.session_count;
		mb_stats_merge(&run->total, &worker->accounting.stats);
	}
	for (i = 0; i < run->params.sessions && !mb_job_is_stopping(&run->job); i++) {
		mb_histogram_merge(&run->latency, run->pool.sessions[i]->latency);
		cond_resched();
	}
}

static void release_workload(struct mb_run *run)
{
	if (run->pool.ops && run->pool.ops->release)
		run->pool.ops->release(&run->pool.workload);
	run->pool.ops = NULL;
}

static void execute_run(struct mb_job *job)
{
	struct mb_run *run = mb_job_to_run(job);
	int err = run->pool.ops->prepare(&run->pool.workload);

	err = err ?: mb_cpu_time_get(mb_worker_run_thread);
	if (!mb_job_check_error(job, "preparing the run", err)) {
		run->pool.timer_overhead_ps = mb_measure_timer_overhead_ps();
		create_workers(run);
		if (!mb_job_is_stopping(job))
			measure_window(run);
		join_workers(run);
		mb_cpu_time_put();
	}
	release_workload(run);
}

static void free_run(struct mb_job *job)
{
	struct mb_run *run = mb_job_to_run(job);
	u32 i;

	release_workload(run);
	for (i = 0; run->pool.sessions && i < run->params.sessions; i++)
		mb_session_free(run->pool.sessions[i]);
	for (i = 0; i < run->created_count; i++)
		kfree(run->workers[i]);
	kvfree(run->pool.probe.samples);
	kvfree(run->pool.sessions);
	kvfree(run->workers);
	kvfree_sensitive(run, sizeof(*run));
}

static const struct mb_job_ops run_ops = { .work = execute_run, .free = free_run };

struct mb_run *mb_job_to_run(struct mb_job *job)
{
	return job->ops == &run_ops ? container_of(job, struct mb_run, job) : NULL;
}

static int allocate_pool(struct mb_run *run)
{
	u32 cpu_count = cpumask_weight(&run->params.cpus);
	struct mb_worker_pool *pool = &run->pool;

	pool->worker_count = run->params.threads;
	pool->workers_per_cpu = DIV_ROUND_UP(pool->worker_count, cpu_count);
	pool->sessions = kvcalloc(run->params.sessions, sizeof(*pool->sessions), GFP_KERNEL);
	run->workers = kvcalloc(pool->worker_count, sizeof(*run->workers), GFP_KERNEL);
	return pool->sessions && run->workers ? 0 : -ENOMEM;
}

struct mb_job *mb_run_create(const struct mb_workload_ops *ops, struct genl_info *info)
{
	struct mb_run *run = kvzalloc(sizeof(*run), GFP_KERNEL);
	int err;

	if (!run)
		return ERR_PTR(-ENOMEM);
	mb_job_setup(&run->job, &run_ops);
	run->hotplug_count = mb_hotplug_get_count();
	run->pool.ops = ops;
	run->pool.workload.job = &run->job;
	run->pool.workload.params = &run->params;
	err = mb_params_parse(&run->params, info);
	if (!err)
		err = mb_params_check_memory(&run->params, ops->get_session_bytes(&run->params),
					     info);
	if (!err && ops->parse)
		err = ops->parse(&run->pool.workload, info);
	err = err ?: allocate_pool(run);
	if (!err)
		return &run->job;
	mb_job_put(&run->job);
	return ERR_PTR(err);
}

int mb_run_release(struct mb_job *job, u64 monotonic_ns, struct netlink_ext_ack *extack)
{
	u64 now_ns = ktime_get_ns(), delay_ns = max(monotonic_ns, now_ns) - now_ns;
	u64 late_ns = now_ns - min(monotonic_ns, now_ns);
	struct mb_run *run = mb_job_to_run(job);
	bool held;

	if (delay_ns > MAX_START_DELAY_NS)
		return mb_reject(extack, -ERANGE, "start-ns is more than 10 s ahead");
	spin_lock_bh(&job->lock);
	held = run && job->state == MACBENCH_STATE_READY && !run->released;
	if (held) {
		run->pool.start_ns = mb_now() + delay_ns;
		if (monotonic_ns)
			run->requested_start_ns = run->pool.start_ns - late_ns;
		/* Pairs with the acquire load in is_released(). */
		smp_store_release(&run->released, true);
	}
	spin_unlock_bh(&job->lock);
	wake_up(&job->wait);
	return held ? 0 : mb_reject(extack, -EINVAL, "the job is not a run in state ready");
}
