// SPDX-License-Identifier: GPL-2.0-only
#include "engine/cpu_time.h"

#include <linux/interrupt.h>
#include <linux/kernel_stat.h>
#include <linux/kthread.h>
#include <linux/percpu.h>
#include <linux/seqlock.h>
#include <linux/tracepoint.h>
#include <linux/workqueue.h>

/* Attaching patches kernel code, so the probes stay attached between consecutive runs. */
#define DETACH_DELAY HZ

/* The category of idle time and of the workers' time. No attribute has this number. */
#define UNCOUNTED 0

/* Categories are the attributes of the set "system". */
struct cpu_state {
	seqcount_t sequence;
	bool in_worker, in_hardirq, in_softirq;
	int task_category, category;
	u64 since_ns;
	struct mb_system_times times;
};

static DEFINE_PER_CPU(struct cpu_state, cpu_states);
static int (*worker_thread_fn)(void *data);

/* Charges the time until @now_ns to the previous category. Interrupts are disabled. */
static void update_category(struct cpu_state *state, u64 now_ns)
{
	raw_write_seqcount_begin(&state->sequence);
	state->times.ns[state->category] += now_ns - state->since_ns;
	state->since_ns = now_ns;
	if (state->in_hardirq)
		state->category = MACBENCH_A_SYSTEM_HARDIRQ_NS;
	else if (state->in_softirq)
		state->category = MACBENCH_A_SYSTEM_SOFTIRQ_NS;
	else
		state->category = state->task_category;
	raw_write_seqcount_end(&state->sequence);
}

static struct mb_cpu_clock *get_worker_clock(struct task_struct *task)
{
	/* kthread_stop() may have returned for an exiting worker, and its data may be freed. */
	if ((task->flags & (PF_KTHREAD | PF_EXITING)) != PF_KTHREAD ||
	    kthread_func(task) != worker_thread_fn)
		return NULL;
	return kthread_data(task);
}

static void probe_sched_switch(void *data, bool preempt, struct task_struct *prev,
			       struct task_struct *next, unsigned int prev_state)
{
	struct mb_cpu_clock *prev_clock = get_worker_clock(prev);
	struct mb_cpu_clock *next_clock = get_worker_clock(next);
	struct cpu_state *state = this_cpu_ptr(&cpu_states);
	u64 now_ns = mb_now();

	if (prev_clock)
		WRITE_ONCE(prev_clock->switch_out_ns, now_ns);
	if (next_clock) {
		WRITE_ONCE(next_clock->switch_in_ns, now_ns);
		WRITE_ONCE(next_clock->off_cpu_ns,
			   next_clock->off_cpu_ns + now_ns - next_clock->switch_out_ns);
	}
	state->in_worker = next_clock;
	state->in_hardirq = false;
	state->in_softirq = false;
	if (next_clock || is_idle_task(next))
		state->task_category = UNCOUNTED;
	else if (next->flags & PF_KTHREAD)
		state->task_category = MACBENCH_A_SYSTEM_HELPER_NS;
	else
		state->task_category = MACBENCH_A_SYSTEM_USER_NS;
	update_category(state, now_ns);
}

static __always_inline void set_handler_state(bool hardirq, bool active)
{
	struct cpu_state *state;
	unsigned long flags;

	/* A handler that interrupts a worker is part of that worker's CPU time. */
	if (this_cpu_read(cpu_states.in_worker))
		return;
	local_irq_save(flags);
	state = this_cpu_ptr(&cpu_states);
	if (hardirq)
		state->in_hardirq = active;
	else
		state->in_softirq = active;
	update_category(state, mb_now());
	local_irq_restore(flags);
}

static void probe_irq_entry(void *data, int irq, struct irqaction *action)
{
	set_handler_state(true, true);
}

static void probe_irq_exit(void *data, int irq, struct irqaction *action, int result)
{
	set_handler_state(true, false);
}

static void probe_vector_entry(void *data, int vector)
{
	set_handler_state(true, true);
}

static void probe_vector_exit(void *data, int vector)
{
	set_handler_state(true, false);
}

static __always_inline void set_softirq_state(unsigned int vector, bool active)
{
	struct mb_cpu_clock *clock = vector == NET_RX_SOFTIRQ ? get_worker_clock(current) : NULL;

	if (clock && READ_ONCE(clock->times_net_rx)) {
		u64 cpu_ns = mb_now() - READ_ONCE(clock->off_cpu_ns);

		WRITE_ONCE(clock->net_rx_ns, clock->net_rx_ns + (active ? -cpu_ns : cpu_ns));
	}
	set_handler_state(false, active);
}

static void probe_softirq_entry(void *data, unsigned int vector)
{
	set_softirq_state(vector, true);
}

static void probe_softirq_exit(void *data, unsigned int vector)
{
	set_softirq_state(vector, false);
}

/* Each exit precedes its entry, so that no handler is seen to start but not to end. */
static struct probe {
	const char *name;
	void *function;
	struct tracepoint *tracepoint; /* NULL if this kernel lacks it */
	bool attached;
} probes[] = {
	{ "sched_switch", probe_sched_switch },
	{ "softirq_exit", probe_softirq_exit },
	{ "softirq_entry", probe_softirq_entry },
	{ "irq_handler_exit", probe_irq_exit },
	{ "irq_handler_entry", probe_irq_entry },
	/* x86 handles these vectors without an irqaction. */
	{ "local_timer_exit", probe_vector_exit },
	{ "local_timer_entry", probe_vector_entry },
	{ "call_function_single_exit", probe_vector_exit },
	{ "call_function_single_entry", probe_vector_entry },
	{ "irq_work_exit", probe_vector_exit },
	{ "irq_work_entry", probe_vector_entry },
};

#ifdef CONFIG_TRACEPOINTS
static void match_tracepoint(struct tracepoint *tracepoint, void *data)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(probes); i++) {
		if (!strcmp(tracepoint->name, probes[i].name))
			probes[i].tracepoint = tracepoint;
	}
}

void mb_cpu_time_init(void)
{
	for_each_kernel_tracepoint(match_tracepoint, NULL);
}

static int attach_probe(struct probe *probe)
{
	int err = tracepoint_probe_register(probe->tracepoint, probe->function, NULL);

	probe->attached = !err;
	return err;
}

static void detach_probe(struct probe *probe)
{
	tracepoint_probe_unregister(probe->tracepoint, probe->function, NULL);
	probe->attached = false;
}
#else
void mb_cpu_time_init(void)
{
}

static int attach_probe(struct probe *probe)
{
	return 0;
}

static void detach_probe(struct probe *probe)
{
}
#endif

static DEFINE_MUTEX(probe_lock);
static unsigned int user_count;

static void detach_unused_probes(struct work_struct *work)
{
	int i;

	mutex_lock(&probe_lock);
	for (i = ARRAY_SIZE(probes) - 1; i >= 0 && !user_count; i--) {
		if (probes[i].attached)
			detach_probe(&probes[i]);
	}
	mutex_unlock(&probe_lock);
}

static DECLARE_DELAYED_WORK(detach_work, detach_unused_probes);

/* A CPU that is idle when the probes are attached would otherwise keep a stale category. */
static void reset_cpu_state(void *data)
{
	struct cpu_state *state = this_cpu_ptr(&cpu_states);

	state->in_worker = false;
	state->in_hardirq = false;
	state->in_softirq = false;
	state->task_category = UNCOUNTED;
	update_category(state, mb_now());
}

int mb_cpu_time_get(int (*thread_fn)(void *data))
{
	int i, err = 0;

	mutex_lock(&probe_lock);
	user_count++;
	if (!probes[0].attached) {
		worker_thread_fn = thread_fn;
		on_each_cpu(reset_cpu_state, NULL, true);
	}
	for (i = 0; i < ARRAY_SIZE(probes) && !err; i++) {
		if (probes[i].tracepoint && !probes[i].attached)
			err = attach_probe(&probes[i]);
	}
	mutex_unlock(&probe_lock);
	if (err)
		mb_cpu_time_put();
	return err;
}

void mb_cpu_time_put(void)
{
	mutex_lock(&probe_lock);
	if (!--user_count)
		mod_delayed_work(system_long_wq, &detach_work, DETACH_DELAY);
	mutex_unlock(&probe_lock);
}

void mb_cpu_time_exit(void)
{
	flush_delayed_work(&detach_work);
	tracepoint_synchronize_unregister();
}

static void add_cpu_times(struct mb_system_times *total, int cpu)
{
	const struct cpu_state *state = per_cpu_ptr(&cpu_states, cpu);
	struct mb_system_times times;
	unsigned int sequence;
	int i;

	do {
		sequence = raw_read_seqcount_begin(&state->sequence);
		times = state->times;
		times.ns[READ_ONCE(state->category)] += mb_now() - state->since_ns;
	} while (read_seqcount_retry(&state->sequence, sequence));
	times.ns[MACBENCH_A_SYSTEM_STEAL_NS] = kcpustat_cpu(cpu).cpustat[CPUTIME_STEAL];
	for (i = 0; i < ARRAY_SIZE(times.ns); i++)
		total->ns[i] += times.ns[i];
}

void mb_system_times_read(struct mb_system_times *times)
{
	int cpu;

	*times = (struct mb_system_times){ .ns[MACBENCH_A_SYSTEM_SPAN_NS] = mb_now() };
	for_each_online_cpu(cpu) add_cpu_times(times, cpu);
}

void mb_system_times_read_elapsed(struct mb_system_times *times)
{
	struct mb_system_times now;
	int i;

	mb_system_times_read(&now);
	for (i = 0; i < ARRAY_SIZE(now.ns); i++)
		times->ns[i] = max_t(s64, now.ns[i] - times->ns[i], 0);
}
