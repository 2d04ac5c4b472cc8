// SPDX-License-Identifier: GPL-2.0-only
#include "engine/worker.h"

#include <linux/kthread.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

/* The limit on one call by each worker of a CPU. RCU reports a stall at about four times this. */
#define MAX_ROUND_S 5
/* A paused virtual CPU makes one call look long, so all of these must exceed the limit. */
#define CALL_TIME_ATTEMPTS 3

static_assert(offsetof(struct mb_worker, accounting.clock) == 0);

#define for_each_session_index(i, worker)                                            \
	for ((i) = (worker)->index; (i) < (worker)->pool->workload.params->sessions; \
	     (i) += (worker)->pool->worker_count)

static int run_step(struct mb_worker *worker, u32 *ops)
{
	const struct mb_workload *workload = &worker->pool->workload;
	struct mb_queue *queue = &worker->queue;
	int err;

	mb_enter_call_context(workload);
	if (queue->tracks_requests)
		err = mb_queue_step(queue, ops);
	else
		err = mb_batch_step(&worker->batch, mb_queue_get_next_session(queue), ops);
	mb_leave_call_context(workload);
	return err;
}

static void wait_for_step(struct mb_worker *worker)
{
	struct mb_accounting *accounting = &worker->accounting;
	u64 step_end_cpu_ns = accounting->now_ns - READ_ONCE(accounting->clock.off_cpu_ns);
	unsigned long switch_count = accounting->switch_count;
	bool switched_in_step = mb_get_switch_count() != switch_count;
	u64 cpu_ns;

	if (worker->queue.tracks_requests)
		mb_queue_wait(&worker->queue);
	mb_yield_if_needed();
	if (likely(mb_get_switch_count() == switch_count))
		return;
	mb_accounting_resume(accounting);
	cpu_ns = accounting->now_ns - READ_ONCE(accounting->clock.off_cpu_ns) - step_end_cpu_ns;
	/* A switch inside a step cannot be told from the calls, which also refilled the caches. */
	if (!MB_USES_SCHEDULER_CLOCK && !switched_in_step &&
	    accounting->switch_count == switch_count + 1 && (s64)cpu_ns >= 0)
		mb_accounting_record_switch(accounting, cpu_ns);
	/* Requests in flight progressed meanwhile, so their step precedes any boundary. */
	if (!worker->queue.tracks_requests)
		mb_accounting_skip_wait(accounting);
}

static bool has_reached_op_limit(struct mb_queue *queue)
{
	return mb_queue_get_next_session(queue)->ready_node.expires == MB_NOT_READY &&
	       !queue->in_flight_count;
}

static int run_until_end_of(struct mb_worker *worker, enum mb_phase phase)
{
	struct mb_accounting *accounting = &worker->accounting;
	struct mb_job *job = worker->pool->workload.job;

	while (accounting->phase <= phase) {
		u32 ops = 0;
		int err;

		if (unlikely(has_reached_op_limit(&worker->queue))) {
			mb_accounting_finish(accounting);
			break;
		}
		wait_for_step(worker);
		if (accounting->phase > phase || mb_job_is_stopping(job))
			break;
		err = run_step(worker, &ops);
		if (err)
			return err;
		mb_accounting_advance(accounting, ops);
	}
	return 0;
}

/* Asynchronous operations do not run on the worker's CPU, so they have no cost in its cycles. */
static bool should_probe(const struct mb_worker *worker)
{
	const struct mb_workload *workload = &worker->pool->workload;

	return MB_HAS_CORE_PROBES && workload->params->probe_ns &&
	       2 * MB_COUNTER(&worker->accounting, ASYNC_OPS) <=
		       MB_COUNTER(&worker->accounting, OPS) &&
	       !mb_job_is_stopping(workload->job);
}

static int run_sessions(void *data)
{
	struct mb_worker *worker = data;
	struct mb_worker_pool *pool = worker->pool;
	u32 index;
	int err;

	mb_batch_init(&worker->batch, pool->workload.params, pool->timer_overhead_ps);
	mb_accounting_start(&worker->accounting, pool->start_ns);
	for_each_session_index(index, worker)
		mb_queue_start_session(&worker->queue, pool->sessions[index]);
	err = run_until_end_of(worker, MB_PHASE_WINDOW);
	mb_queue_count_overdue(&worker->queue);
	err = err ?: run_until_end_of(worker, MB_PHASE_COOLDOWN);
	/* Report the error first, since draining may take long. */
	mb_job_check_error(pool->workload.job, "an operation", err);
	return mb_queue_drain(&worker->queue);
}

static const struct mb_message *find_largest_message(const struct mb_context *context)
{
	const struct mb_message *message = context->cursor, *largest = message;
	u32 i;

	for (i = 0; i < context->workload->params->size_count; i++, message = message->next) {
		if (message->bytes > largest->bytes)
			largest = message;
	}
	return largest;
}

/* A task that wakes may wait for one call of each worker, so reject a run with too long a call. */
static int check_call_time(struct mb_worker *worker, struct mb_session *session)
{
	struct mb_worker_pool *pool = worker->pool;
	int attempt, err;

	for (attempt = 0; attempt < CALL_TIME_ATTEMPTS; attempt++) {
		u32 ops = 0;

		session->timed_cursor = find_largest_message(&session->context);
		mb_enter_call_context(&pool->workload);
		err = mb_queue_submit(&worker->queue, session, &ops);
		mb_leave_call_context(&pool->workload);
		MB_COUNTER(&worker->accounting, RUN_OPS) += ops;
		err = err ?: mb_queue_drain(&worker->queue);
		if (err)
			return mb_job_check_error(pool->workload.job, "an operation", err);
		if (session->call_cpu_ns * pool->workers_per_cpu <= (u64)MAX_ROUND_S * NSEC_PER_SEC)
			return 0;
		cond_resched();
	}
	return mb_job_fail(
		pool->workload.job, MACBENCH_STATUS_CPU_OVERSUBSCRIBED,
		"threads on a CPU x the time of a call is over the limit, %d s: %u x %llu us",
		MAX_ROUND_S, pool->workers_per_cpu, div_u64(session->call_cpu_ns, NSEC_PER_USEC));
}

static int open_sessions(struct mb_worker *worker)
{
	struct mb_worker_pool *pool = worker->pool;
	u32 index;

	for_each_session_index(index, worker) {
		struct mb_session *session;
		int err;

		if (mb_job_is_stopping(pool->workload.job))
			return -ECANCELED;
		session = mb_session_create(&pool->workload, index, &worker->accounting);
		if (!session)
			return -ENOMEM;
		WRITE_ONCE(pool->sessions[index], session);
		mb_queue_add_session(&worker->queue, session);
		err = pool->ops->open(&session->context);
		if (!err && !index && pool->workers_per_cpu > MB_MAX_CPU_WEIGHT)
			err = check_call_time(worker, session);
		if (err)
			return err;
		mb_context_report_progress(&session->context);
		cond_resched();
	}
	return 0;
}

static void close_sessions(struct mb_worker *worker)
{
	struct mb_worker_pool *pool = worker->pool;
	u32 index;

	for_each_session_index(index, worker) {
		if (!pool->sessions[index])
			break;
		pool->ops->close(&pool->sessions[index]->context);
		mb_context_report_progress(&pool->sessions[index]->context);
		cond_resched();
	}
}

/* Leaves CPU time to the shell, RCU's threads and macctl. */
static void limit_scheduler_weight(u32 workers_per_cpu)
{
	u32 weight = workers_per_cpu;
	int nice = 0;

	/* Each nice level reduces the weight by a fifth. */
	for (; weight > MB_MAX_CPU_WEIGHT; nice++)
		weight = weight * 4 / 5;
	set_user_nice(current, nice);
}

/* Returns false if the job stops first. */
static bool wait_for_start(struct mb_worker_pool *pool)
{
	for (;;) {
		bool started;

		set_current_state(TASK_IDLE);
		/* Pairs with the release store in measure_window(). */
		started = smp_load_acquire(&pool->started);
		if (mb_job_is_stopping(pool->workload.job) ||
		    (started && mb_now() >= pool->start_ns))
			break;
		if (started)
			mb_schedule_until(pool->start_ns);
		else
			schedule();
	}
	__set_current_state(TASK_RUNNING);
	return !mb_job_is_stopping(pool->workload.job);
}

int mb_worker_run_thread(void *data)
{
	struct mb_worker *worker = data;
	struct mb_worker_pool *pool = worker->pool;
	const struct mb_params *params = pool->workload.params;
	struct mb_job *job = pool->workload.job;
	int err;

	/* Set here, since newer kernels reset a kthread's affinity at its first wake-up. */
	if (params->unbound && set_cpus_allowed_ptr(current, &params->cpus))
		mb_job_fail(job, MACBENCH_STATUS_CPU_OFFLINE, "CPUs %*pbl are offline",
			    cpumask_pr_args(&params->cpus));
	mb_accounting_open(&worker->accounting, params);
	mb_queue_init(&worker->queue, &pool->workload, &worker->accounting);
	mb_job_check_error(job, "setting up a session", open_sessions(worker));
	limit_scheduler_weight(pool->workers_per_cpu);

	WRITE_ONCE(worker->queue.idle, true);
	atomic_inc(&pool->opened_count);
	wake_up(&job->wait);
	if (wait_for_start(pool)) {
		WRITE_ONCE(worker->queue.idle, false);
		err = mb_call_at_random_stack_offset(run_sessions, worker);
		if (!err && should_probe(worker))
			err = mb_probe_sessions(pool->sessions, pool->timer_overhead_ps,
						&pool->probe);
		mb_job_check_error(job, "an operation", err);
	}

	mb_accounting_close(&worker->accounting);
	close_sessions(worker);
	WRITE_ONCE(worker->queue.idle, true);
	if (atomic_inc_return(&pool->finished_count) == pool->worker_count ||
	    mb_job_is_stopping(job))
		wake_up(&job->wait);
	return 0;
}

struct mb_worker *mb_worker_create(struct mb_worker_pool *pool, u32 index, int cpu)
{
	struct mb_worker *worker = kzalloc_node(sizeof(*worker), GFP_KERNEL, cpu_to_node(cpu));
	struct task_struct *task;

	if (!worker)
		return ERR_PTR(-ENOMEM);
	worker->pool = pool;
	worker->index = index;
	worker->accounting.cpu = cpu;
	task = kthread_create_on_node(mb_worker_run_thread, worker, cpu_to_node(cpu), "macbench/%u",
				      index);
	if (IS_ERR(task)) {
		kfree(worker);
		return ERR_CAST(task);
	}
	/* The thread exits by itself, and kthread_stop() then needs this reference. */
	worker->task = get_task_struct(task);
	worker->pid = task_pid_nr(task);
	if (!pool->workload.params->unbound)
		kthread_bind(task, cpu);
	wake_up_process(task);
	return worker;
}

void mb_worker_join(struct mb_worker *worker)
{
	kthread_stop(worker->task);
	put_task_struct(worker->task);
}
