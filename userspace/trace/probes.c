// SPDX-License-Identifier: GPL-2.0-or-later
#include "trace/probes.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "trace/sched.skel.h"

#define KERNEL_BTF "/sys/kernel/btf/vmlinux"
#define MIN_CAPACITY 128

/* x86 has tracepoints of its own for interrupts that do not come from a device. */
static const char *const interrupts[] = {
	"irq_handler",		"local_timer", "reschedule",	   "call_function",
	"call_function_single", "irq_work",    "x86_platform_ipi",
};

static struct {
	struct sched_bpf *skeleton;
	size_t capacity;
	struct probe_thread *threads; /* the map's own memory */
	struct bpf_link *links[2 * ARRAY_SIZE(interrupts)];
	size_t thread_count, max_slices;
	uint64_t initial_skipped_count;
} probes;

[[gnu::format(printf, 2, 0)]] static int log_libbpf(enum libbpf_print_level level, const char *fmt,
						    va_list args)
{
	return level != LIBBPF_DEBUG && getenv("MACCTL_BPF_LOG") ? vfprintf(stderr, fmt, args) : 0;
}

static int set_probe_error(const char *action, int err)
{
	if (err == -EPERM)
		return error_set(err,
				 "cannot %s the probes: that needs CAP_BPF and CAP_PERFMON, and a "
				 "kernel that is not locked down",
				 action);
	return error_set(err, "cannot %s the probes: %s; set MACCTL_BPF_LOG=1 for libbpf's log",
			 action, strerror(-err));
}

static void unload_probes(void)
{
	probes_detach();
	if (probes.threads)
		munmap(probes.threads, probes.capacity * sizeof(*probes.threads));
	sched_bpf__destroy(probes.skeleton);
	memset(&probes, 0, sizeof(probes));
}

static int load_probes(size_t capacity)
{
	struct sched_bpf *skeleton = sched_bpf__open();
	void *memory;

	probes.skeleton = skeleton;
	if (!skeleton || bpf_map__set_max_entries(skeleton->maps.thread_numbers, capacity) ||
	    bpf_map__set_max_entries(skeleton->maps.threads, capacity) || sched_bpf__load(skeleton))
		return -errno;
	memory = mmap(nullptr, capacity * sizeof(*probes.threads), PROT_READ | PROT_WRITE,
		      MAP_SHARED, bpf_map__fd(skeleton->maps.threads), 0);
	if (memory == MAP_FAILED)
		return -errno;
	probes.threads = memory;
	probes.capacity = capacity;
	return 0;
}

int probes_load(size_t thread_count)
{
	int err;

	if (probes.threads && thread_count <= probes.capacity)
		return 0;
	if (access(KERNEL_BTF, F_OK))
		return error_set(-EOPNOTSUPP, "this kernel has no BTF (" KERNEL_BTF
					      "); build it with CONFIG_DEBUG_INFO_BTF");
	if (sysconf(_SC_NPROCESSORS_ONLN) > PROBE_CPUS)
		return error_set(-EOPNOTSUPP, "the probes handle at most %d CPUs", PROBE_CPUS);
	libbpf_set_print(log_libbpf);
	unload_probes();
	err = load_probes(thread_count > MIN_CAPACITY ? thread_count : MIN_CAPACITY);
	if (probes.threads)
		return 0;
	unload_probes();
	return set_probe_error("load", err < 0 ? err : -EIO);
}

/* The kernel skips a probe that would interrupt itself. */
static uint64_t count_skipped(void)
{
	struct bpf_program *program;
	uint64_t count = 0;

	bpf_object__for_each_program(program, probes.skeleton->obj) {
		struct bpf_prog_info info = {};
		__u32 size = sizeof(info);

		if (!bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &size))
			count += info.recursion_misses;
	}
	return count;
}

static int attach_interrupts(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(probes.links); i++) {
		bool entry = i % 2 == 0;
		autofree char *name =
			xasprintf("%s_%s", interrupts[i / 2], entry ? "entry" : "exit");

		probes.links[i] = bpf_program__attach_raw_tracepoint(
			entry ? probes.skeleton->progs.on_hardirq_entry :
				probes.skeleton->progs.on_hardirq_exit,
			name);
		if (!probes.links[i] && errno != ENOENT)
			return -errno;
	}
	return 0;
}

static int register_threads(const struct probe_run *run)
{
	autofree __u32 *thread_numbers = xcalloc(run->thread_count, sizeof(*thread_numbers));
	__u32 count = run->thread_count;

	for (__u32 i = 0; i < count; i++)
		thread_numbers[i] = i + 1;
	return bpf_map_update_batch(bpf_map__fd(probes.skeleton->maps.thread_numbers), run->pids,
				    thread_numbers, &count, nullptr);
}

void probes_detach(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(probes.links); i++) {
		bpf_link__destroy(probes.links[i]);
		probes.links[i] = nullptr;
	}
	if (probes.skeleton)
		sched_bpf__detach(probes.skeleton);
}

/* Attaching patches the kernel's code and waits for RCU, so it is done once for many runs. */
static int attach_probes(void)
{
	int err;

	if (probes.skeleton->links.on_switch)
		return 0;
	err = sched_bpf__attach(probes.skeleton);
	if (!err)
		err = attach_interrupts();
	if (err)
		probes_detach();
	return err;
}

int probes_begin(const struct probe_run *run)
{
	int err = probes_load(run->thread_count);

	if (err)
		return err;
	probes.thread_count = run->thread_count;
	probes.max_slices = run->max_slices;
	probes.initial_skipped_count = count_skipped();
	memset(probes.threads, 0, run->thread_count * sizeof(*probes.threads));
	memset(probes.skeleton->bss, 0, sizeof(*probes.skeleton->bss));
	probes.skeleton->bss->timeline_enabled = run->max_slices > 0;
	for (int cpu = 0; cpu < PROBE_CPUS; cpu++) {
		probes.skeleton->bss->cpus[cpu].used = CPU_ISSET(cpu, run->cpus);
		/* Until its first switch, a CPU is assumed to run some other task. */
		probes.skeleton->bss->cpus[cpu].other_timer = 1;
	}

	err = attach_probes();
	if (!err)
		err = register_threads(run);
	if (err)
		probes_end(nullptr, 0);
	return err ? set_probe_error("attach", err) : 0;
}

void probes_set_window(uint64_t from_ns, uint64_t to_ns)
{
	/* The probes' window time is 0 while the window's length is 0. */
	probes.skeleton->bss->window_ns = 0;
	__sync_synchronize();
	probes.skeleton->bss->window_start_ns = from_ns;
	__sync_synchronize();
	probes.skeleton->bss->window_ns = to_ns - from_ns;
}

static void add_thread(struct probe_thread *total, const struct probe_thread *part,
		       uint64_t window_ns)
{
	static const enum probe_counter pending_counter[] = {
		[PROBE_ASLEEP] = PROBE_ASLEEP_NS,
		[PROBE_WAITING] = PROBE_SESSION_WAIT_NS,
		[PROBE_RUNNING] = PROBE_RUN_NS,
	};

	probe_thread_add(total, part);
	if (part->since_ns < window_ns)
		total->counters[pending_counter[part->state]] += window_ns - part->since_ns;
}

static void add_migrations(struct probe_totals *totals, const void *key, __u64 count)
{
	const struct probe_migration *migration = key;

	array_for_each(entry, &totals->migrations) {
		if (entry->from == (int)migration->from && entry->to == (int)migration->to) {
			entry->count += count;
			return;
		}
	}
	array_append(&totals->migrations,
		     (struct sched_migration){ (int)migration->from, (int)migration->to, count });
}

static void add_task_time(struct probe_totals *totals, const void *key, __u64 cpu_ns)
{
	autofree char *name = probe_format_name(key);

	array_for_each(entry, &totals->other_tasks) {
		if (streq(entry->name, name)) {
			entry->cpu_ns += cpu_ns;
			return;
		}
	}
	array_append(&totals->other_tasks, (struct sched_task){ xstrdup(name), cpu_ns });
}

/* Empties a hash map, and calls @add for each element unless @totals is null. */
static void drain_map(const struct bpf_map *map, struct probe_totals *totals,
		      void (*add)(struct probe_totals *totals, const void *key, __u64 value))
{
	__u32 capacity = bpf_map__max_entries(map), count = capacity, position;
	size_t key_bytes = bpf_map__key_size(map);
	autofree char *keys = xcalloc(capacity, key_bytes);
	autofree __u64 *values = xcalloc(capacity, sizeof(*values));

	/* One batch holds the whole map, so the call ends with ENOENT. */
	if (bpf_map_lookup_and_delete_batch(bpf_map__fd(map), nullptr, &position, keys, values,
					    &count, nullptr) &&
	    errno != ENOENT) {
		probes.skeleton->bss->dropped++;
		return;
	}
	for (size_t i = 0; totals && i < count; i++)
		add(totals, keys + i * key_bytes, values[i]);
}

static int store_slice(void *context, void *slice, size_t size)
{
	struct probe_totals *totals = context;

	if (totals && totals->slice_count < probes.max_slices)
		totals->slices[totals->slice_count++] = *(const struct probe_slice *)slice;
	else
		probes.skeleton->bss->slices_dropped++;
	return 0;
}

static void drain_timeline(struct probe_totals *totals)
{
	struct ring_buffer *ring = ring_buffer__new(bpf_map__fd(probes.skeleton->maps.timeline),
						    store_slice, totals, nullptr);

	if (totals) {
		totals->slices =
			xreallocarray(totals->slices, probes.max_slices, sizeof(*totals->slices));
		totals->slice_count = 0;
	}
	if (!ring || ring_buffer__consume(ring) < 0)
		probes.skeleton->bss->dropped++;
	ring_buffer__free(ring);
	if (totals)
		totals->slices_dropped = probes.skeleton->bss->slices_dropped;
}

static void add_threads(struct probe_totals *totals, uint64_t window_ns)
{
	if (!totals->threads) {
		totals->thread_count = probes.thread_count;
		totals->threads = xcalloc(totals->thread_count, sizeof(*totals->threads));
	}
	for (size_t i = 0; i < totals->thread_count; i++)
		add_thread(&totals->threads[i], &probes.threads[i], window_ns);
	totals->window_ns += window_ns;
}

void probes_end(struct probe_totals *totals, uint64_t window_ns)
{
	struct sched_bpf *skeleton = probes.skeleton;

	if (totals)
		add_threads(totals, window_ns);
	probes_set_window(0, 0);
	drain_map(skeleton->maps.thread_numbers, nullptr, nullptr);
	drain_map(skeleton->maps.migrations, totals, add_migrations);
	drain_map(skeleton->maps.other_tasks, totals, add_task_time);
	if (probes.max_slices)
		drain_timeline(totals);
	if (totals)
		totals->dropped +=
			skeleton->bss->dropped + count_skipped() - probes.initial_skipped_count;
}
