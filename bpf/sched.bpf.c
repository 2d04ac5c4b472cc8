// SPDX-License-Identifier: GPL-2.0-only
/*
 * Attributes all of each worker thread's time in the window. User space reads it after the run.
 *
 * Times are "window time": nanoseconds since the window opened, constant before and after
 * it, so that any difference of two is already clipped to the window. The scheduler's locks order
 * all events of one thread, and all switches of one CPU, so little needs to be atomic.
 */
#include <linux/bpf.h>
#include <stdbool.h>

#include <bpf/bpf_helpers.h>
#include <bpf/bpf_tracing.h>

#include "sched.h"

#define MAX_KEYS 4096

/* The only kernel fields that are read. libbpf finds their offsets in the running kernel. */
struct thread_info {
	__u32 cpu;
} __attribute__((preserve_access_index));

struct task_struct {
	struct thread_info thread_info;
	int pid;
	char comm[PROBE_NAME_BYTES];
} __attribute__((preserve_access_index));

/* macctl sizes the first two for the number of threads. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__type(key, int);
	__type(value, __u32);
} thread_numbers SEC(".maps"); /* PID to a thread's index plus 1 */

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__type(key, __u32);
	__type(value, struct probe_thread);
} threads SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 4 * MAX_KEYS);
	__type(key, struct probe_migration);
	__type(value, __u64);
} migrations SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, MAX_KEYS);
	__type(key, struct probe_name);
	__type(value, __u64);
} other_tasks SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 4 << 20);
} timeline SEC(".maps");

struct probe_cpu cpus[PROBE_CPUS];
__u64 window_start_ns, window_ns;
__u64 dropped, slices_dropped;
__u32 timeline_enabled;

static __always_inline __u64 to_window_time(__u64 clock_ns)
{
	__u64 elapsed_ns = clock_ns - window_start_ns;

	if ((__s64)elapsed_ns < 0)
		return 0;
	return elapsed_ns < window_ns ? elapsed_ns : window_ns;
}

static __always_inline bool is_in_window(__u64 now_ns)
{
	return now_ns && now_ns < window_ns;
}

/* For readings from two CPUs, or around an interrupt, which may be slightly out of order. */
static __always_inline __u64 get_elapsed_ns(__u64 from_ns, __u64 to_ns)
{
	return to_ns > from_ns ? to_ns - from_ns : 0;
}

/*
 * A timer is one word, so that another CPU can read it atomically. Bit 0 is set while it runs. The
 * other bits are its value while it is stopped, and otherwise the time at which its value was 0.
 */
static __always_inline __u64 read_timer(__u64 timer, __u64 now_ns)
{
	return timer & 1 ? get_elapsed_ns(timer >> 1, now_ns) : timer >> 1;
}

static __always_inline void set_timer_running(__u64 *timer, bool running, __u64 now_ns)
{
	if ((*timer & 1) != running)
		*timer = get_elapsed_ns(*timer >> 1, now_ns) << 1 | running;
}

static __always_inline struct probe_cpu *get_cpu(__u32 cpu_id)
{
	return &cpus[cpu_id % PROBE_CPUS];
}

static __always_inline __u32 get_thread_number(const struct task_struct *task)
{
	int pid = task->pid;
	const __u32 *number = pid ? bpf_map_lookup_elem(&thread_numbers, &pid) : NULL;

	return number ? *number : 0;
}

static __always_inline struct probe_thread *get_thread(__u32 number)
{
	__u32 index = number - 1;

	return number ? bpf_map_lookup_elem(&threads, &index) : NULL;
}

static __always_inline void add_to_map(void *map, const void *key, __u64 amount)
{
	__u64 *total = bpf_map_lookup_elem(map, key), zero = 0;

	if (!total) {
		bpf_map_update_elem(map, key, &zero, BPF_NOEXIST);
		total = bpf_map_lookup_elem(map, key);
	}
	if (total)
		__sync_fetch_and_add(total, amount);
	else
		__sync_fetch_and_add(&dropped, 1);
}

static __always_inline void count_wait(struct probe_thread *thread, __u64 wait_ns)
{
	__u64 units = wait_ns >> WAIT_UNIT_BITS, shift = 0;

	if (units > WAIT_MAX_UNITS)
		units = WAIT_MAX_UNITS;
#pragma unroll
	for (int step = 16; step; step /= 2) {
		if (units >> (WAIT_STEP_BITS + step)) {
			units >>= step;
			shift += step;
		}
	}
	/* The modulo has no effect, but proves the bound to the verifier. */
	thread->waits[((shift << WAIT_STEP_BITS) + units) % WAIT_BUCKETS]++;
	if (wait_ns > thread->longest_wait_ns)
		thread->longest_wait_ns = wait_ns;
}

static __always_inline void begin_wait(struct probe_thread *thread, const struct probe_cpu *cpu,
				       __u64 now_ns)
{
	thread->state = PROBE_WAITING;
	thread->other_start_ns = read_timer(cpu->other_timer, now_ns);
	thread->idle_start_ns = read_timer(cpu->idle_timer, now_ns);
}

/* Attributes the wait to the kinds of task that ran on @cpu during it. */
static __always_inline void end_wait(struct probe_thread *thread, const struct probe_cpu *cpu,
				     __u64 now_ns)
{
	__u64 other_ns =
		get_elapsed_ns(thread->other_start_ns, read_timer(cpu->other_timer, now_ns));
	__u64 idle_ns = get_elapsed_ns(thread->idle_start_ns, read_timer(cpu->idle_timer, now_ns));

	thread->counters[PROBE_OTHER_WAIT_NS] += other_ns;
	thread->counters[PROBE_IDLE_WAIT_NS] += idle_ns;
	thread->counters[PROBE_SESSION_WAIT_NS] +=
		get_elapsed_ns(thread->since_ns + other_ns + idle_ns, now_ns);
	thread->since_ns = now_ns;
}

static __always_inline void enqueue_thread(struct probe_thread *thread, __u32 cpu_id, __u64 now_ns)
{
	struct probe_cpu *cpu = get_cpu(cpu_id);

	if (!cpu->runnable)
		cpu->contended_since_ns = now_ns;
	__sync_fetch_and_add(&cpu->runnable, 1);
	begin_wait(thread, cpu, now_ns);
}

static __always_inline void wake_thread(struct probe_thread *thread, __u32 cpu_id, __u64 clock_ns)
{
	__u64 now_ns = to_window_time(clock_ns);

	thread->counters[PROBE_ASLEEP_NS] += get_elapsed_ns(thread->since_ns, now_ns);
	thread->since_ns = now_ns;
	thread->queued_ns = clock_ns;
	enqueue_thread(thread, cpu_id, now_ns);
}

/* How long the running task has kept a worker thread waiting. One must be waiting now. */
static __always_inline __u64 get_blocking_ns(const struct probe_cpu *cpu, __u64 now_ns)
{
	return get_elapsed_ns(cpu->since_ns > cpu->contended_since_ns ? cpu->since_ns :
									cpu->contended_since_ns,
			      now_ns);
}

static __always_inline void copy_name(struct probe_name *name, const struct task_struct *task)
{
	/* The kernel pads with zeros, so the name can serve as a key. */
	__builtin_memcpy(name->text, __builtin_assume_aligned(task->comm, 4), sizeof(name->text));
}

static __always_inline void switch_out_other_task(struct probe_cpu *cpu,
						  const struct task_struct *task, __u64 now_ns)
{
	__u64 blocked_ns = cpu->blocked_ns + (cpu->runnable ? get_blocking_ns(cpu, now_ns) : 0);
	struct probe_name name __attribute__((aligned(8)));

	if (!blocked_ns)
		return;
	copy_name(&name, task);
	add_to_map(&other_tasks, &name, blocked_ns);
}

static __always_inline void switch_out_thread(struct probe_thread *thread, struct probe_cpu *cpu,
					      bool sleeps, __u64 clock_ns, __u64 now_ns)
{
	thread->counters[PROBE_RUN_NS] += get_elapsed_ns(thread->since_ns, now_ns);
	thread->since_ns = now_ns;
	thread->switched_out_in_window = is_in_window(now_ns);
	if (sleeps) {
		thread->counters[PROBE_VOLUNTARY] += is_in_window(now_ns);
		thread->state = PROBE_ASLEEP;
		__sync_fetch_and_add(&cpu->runnable, -1);
	} else {
		thread->counters[PROBE_INVOLUNTARY] += is_in_window(now_ns);
		thread->queued_ns = clock_ns;
		begin_wait(thread, cpu, now_ns);
	}
}

static __always_inline void switch_in_thread(struct probe_thread *thread, __u32 cpu_id,
					     __u64 clock_ns, __u64 now_ns)
{
	/* A pending signal keeps a task runnable although sched_switch reported that it sleeps. */
	if (thread->state != PROBE_WAITING)
		wake_thread(thread, cpu_id, clock_ns);
	end_wait(thread, get_cpu(cpu_id), now_ns);
	if (is_in_window(now_ns))
		count_wait(thread, get_elapsed_ns(thread->queued_ns, clock_ns));
	thread->state = PROBE_RUNNING;
}

static __always_inline void add_slice(__u32 cpu_id, const struct task_struct *task, __u64 now_ns)
{
	const struct probe_cpu *cpu = get_cpu(cpu_id);
	struct probe_slice slice = { cpu->since_ns, now_ns, cpu_id, cpu->thread };

	if (!cpu->used || !task->pid || now_ns <= slice.from_ns)
		return;
	copy_name(&slice.name, task);
	if (bpf_ringbuf_output(&timeline, &slice, sizeof(slice), BPF_RB_NO_WAKEUP))
		__sync_fetch_and_add(&slices_dropped, 1);
}

SEC("tp_btf/sched_switch")
int BPF_PROG(on_switch, bool preempt, struct task_struct *prev, struct task_struct *next,
	     unsigned int prev_state)
{
	__u64 clock_ns = bpf_ktime_get_ns(), now_ns = to_window_time(clock_ns);
	__u32 cpu_id = bpf_get_smp_processor_id(), number = get_thread_number(next);
	struct probe_cpu *cpu = get_cpu(cpu_id);
	struct probe_thread *thread = get_thread(cpu->thread);

	if (timeline_enabled)
		add_slice(cpu_id, prev, now_ns);
	if (thread)
		switch_out_thread(thread, cpu, !preempt && prev_state, clock_ns, now_ns);
	else if (prev->pid)
		switch_out_other_task(cpu, prev, now_ns);

	thread = get_thread(number);
	if (thread)
		switch_in_thread(thread, cpu_id, clock_ns, now_ns);
	set_timer_running(&cpu->other_timer, !thread && next->pid, now_ns);
	set_timer_running(&cpu->idle_timer, !next->pid, now_ns);
	cpu->thread = number;
	cpu->since_ns = now_ns;
	cpu->blocked_ns = 0;
	cpu->softirq_since_ns = 0; /* on PREEMPT_RT, a softirq can be preempted */
	return 0;
}

SEC("tp_btf/sched_wakeup")
int BPF_PROG(on_wakeup, struct task_struct *task)
{
	struct probe_thread *thread = get_thread(get_thread_number(task));

	/* A task can be woken before it has left its CPU. */
	if (thread && thread->state == PROBE_ASLEEP)
		wake_thread(thread, task->thread_info.cpu, bpf_ktime_get_ns());
	return 0;
}

SEC("tp_btf/sched_migrate_task")
int BPF_PROG(on_migrate, struct task_struct *task, int destination)
{
	struct probe_migration migration = { task->thread_info.cpu, destination };
	struct probe_thread *thread = get_thread(get_thread_number(task));
	struct probe_cpu *source = get_cpu(migration.from);
	__u64 now_ns;

	/* The tracepoint also fires for a task that stays on its CPU. */
	if (!thread || migration.from == migration.to)
		return 0;
	now_ns = to_window_time(bpf_ktime_get_ns());
	thread->counters[PROBE_LATER_MIGRATIONS] += thread->switched_out_in_window;
	if (is_in_window(now_ns)) {
		thread->counters[PROBE_MIGRATIONS]++;
		add_to_map(&migrations, &migration, 1);
	}
	if (thread->state == PROBE_WAITING) {
		end_wait(thread, source, now_ns);
		if (source->runnable == 1)
			source->blocked_ns += get_blocking_ns(source, now_ns);
		__sync_fetch_and_add(&source->runnable, -1);
		enqueue_thread(thread, migration.to, now_ns);
	}
	return 0;
}

/* macctl attaches the hardirq pair to each type of interrupt that has tracepoints. */
SEC("raw_tp")
int on_hardirq_entry(void *context)
{
	struct probe_cpu *cpu = get_cpu(bpf_get_smp_processor_id());

	if (cpu->thread)
		cpu->hardirq_since_ns = to_window_time(bpf_ktime_get_ns());
	return 0;
}

SEC("raw_tp")
int on_hardirq_exit(void *context)
{
	struct probe_cpu *cpu = get_cpu(bpf_get_smp_processor_id());
	struct probe_thread *thread = get_thread(cpu->thread);
	__u64 now_ns, blocked_ns;

	if (!thread)
		return 0;
	now_ns = to_window_time(bpf_ktime_get_ns());
	blocked_ns = get_elapsed_ns(cpu->hardirq_since_ns, now_ns);
	thread->counters[PROBE_HARDIRQ_NS] += blocked_ns;
	cpu->hardirq_ns += blocked_ns;
	cpu->hardirq_since_ns = now_ns; /* one handler may be nested in another */
	return 0;
}

/* A clock that stops during hardirqs, which can interrupt a softirq. It is never 0. */
static __always_inline __u64 read_softirq_clock(const struct probe_cpu *cpu)
{
	return get_elapsed_ns(cpu->hardirq_ns, to_window_time(bpf_ktime_get_ns())) + 1;
}

SEC("raw_tp/softirq_entry")
int on_softirq_entry(void *context)
{
	struct probe_cpu *cpu = get_cpu(bpf_get_smp_processor_id());

	if (cpu->thread)
		cpu->softirq_since_ns = read_softirq_clock(cpu);
	return 0;
}

SEC("raw_tp/softirq_exit")
int on_softirq_exit(void *context)
{
	struct probe_cpu *cpu = get_cpu(bpf_get_smp_processor_id());
	struct probe_thread *thread = get_thread(cpu->thread);

	if (thread && cpu->softirq_since_ns)
		thread->counters[PROBE_SOFTIRQ_NS] +=
			get_elapsed_ns(cpu->softirq_since_ns, read_softirq_clock(cpu));
	return 0;
}

char LICENSE[] SEC("license") = "GPL";
