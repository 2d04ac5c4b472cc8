// SPDX-License-Identifier: GPL-2.0-or-later
#include "system/background.h"

#include <math.h>
#include <stdatomic.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "system/cpus.h"
#include "system/sysfs.h"
#include "system/thread.h"

#define CACHE_LINE_BYTES 64
#define STEPS_PER_CLOCK_READ 8192 /* tens of microseconds of work */
#define MIN_BUFFER_BYTES 0x1p25
#define BUFFER_TO_CACHE_RATIO 4

struct worker {
	struct background *load;
	pthread_t thread;
	volatile unsigned char *memory;
	size_t memory_bytes, position;
	uint64_t window_cpu_ns;
};

struct background {
	pthread_rwlock_t start_lock; /* held until the times are set */
	bool scheduled;
	int nice, policy;
	uint64_t start_ns, window_start_ns, window_end_ns;
	atomic_bool stopping;
	unsigned int count;
	struct worker workers[];
};

static void run_cpu_steps(void)
{
	unsigned int value = 1;

	for (int i = 0; i < STEPS_PER_CLOCK_READ; i++) {
		value = value * value + i;
		__asm__ volatile("" : "+r"(value)); /* keeps the compiler from dropping the loop */
	}
}

/* Dirties consecutive cache lines, so that each is both fetched and written back. */
static void run_memory_steps(struct worker *worker)
{
	size_t position = worker->position;

	for (int i = 0; i < STEPS_PER_CLOCK_READ; i++) {
		position = position + CACHE_LINE_BYTES < worker->memory_bytes ?
				   position + CACHE_LINE_BYTES :
				   0;
		worker->memory[position]++;
	}
	worker->position = position;
}

/* Works until @end_ns or until stopped. Returns its CPU time so far. */
static uint64_t work_until(struct worker *worker, uint64_t end_ns)
{
	while (!worker->load->stopping && get_monotonic_ns() < end_ns)
		worker->memory ? run_memory_steps(worker) : run_cpu_steps();
	return get_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

static void *run_worker(void *data)
{
	struct worker *worker = data;
	struct background *load = worker->load;
	struct timespec start;
	uint64_t before_ns;

	/* On Linux these apply to the calling thread only. */
	setpriority(PRIO_PROCESS, 0, load->nice);
	sched_setscheduler(0, load->policy, &(struct sched_param){});
	/* Starting early would delay macctl, and so the start of the run. */
	pthread_rwlock_rdlock(&load->start_lock);
	pthread_rwlock_unlock(&load->start_lock);
	start = ns_to_timespec(load->start_ns);
	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &start, nullptr);

	before_ns = work_until(worker, load->window_start_ns);
	worker->window_cpu_ns = work_until(worker, load->window_end_ns) - before_ns;
	work_until(worker, UINT64_MAX);
	return nullptr;
}

static double get_largest_cache_bytes(void)
{
	auto_string_list sizes = sysfs_glob(CPU_DIR "/cpu0/cache/index*/size");
	double kib = 0;

	string_list_for_each(size, &sizes)
		kib = fmax(kib, sysfs_read_number("%s", size));
	return kib * 1024;
}

/* The buffer is reused across iterations, because faulting it in is slow. */
static unsigned char *get_shared_buffer(size_t *bytes)
{
	static unsigned char *memory;
	static size_t size;

	if (!memory) {
		double ram_bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
		double target_bytes =
			fmax(BUFFER_TO_CACHE_RATIO * get_largest_cache_bytes(), MIN_BUFFER_BYTES);

		size = (size_t)fmin(target_bytes, ram_bytes / 8);
		memory = memset(xcalloc(size, 1), 1, size);
	}
	*bytes = size;
	return memory;
}

struct background *background_start(const struct state_request *request, pid_t session_tid)
{
	cpu_set_t online = cpus_get_online();
	unsigned int count = request->background_threads ?: (unsigned int)CPU_COUNT(&online);
	struct background *load = xcalloc(1, sizeof(*load) + count * sizeof(struct worker));
	size_t bytes = 0;
	unsigned char *memory =
		request->background == BACKGROUND_MEMORY ? get_shared_buffer(&bytes) : nullptr;

	load->nice = getpriority(PRIO_PROCESS, session_tid);
	load->policy = sched_getscheduler(session_tid);
	pthread_rwlock_init(&load->start_lock, nullptr);
	pthread_rwlock_wrlock(&load->start_lock);
	for (; load->count < count; load->count++) {
		struct worker *worker = &load->workers[load->count];

		worker->load = load;
		worker->memory_bytes = bytes / count;
		worker->memory = memory ? memory + load->count * worker->memory_bytes : nullptr;
		if (thread_start(&worker->thread, "macbench-load", run_worker, worker)) {
			background_stop(load);
			return nullptr;
		}
	}
	return load;
}

void background_schedule(struct background *load, uint64_t start_ns, uint64_t window_start_ns,
			 uint64_t window_end_ns)
{
	load->start_ns = start_ns;
	load->window_start_ns = window_start_ns;
	load->window_end_ns = window_end_ns;
	load->scheduled = true;
	pthread_rwlock_unlock(&load->start_lock);
}

uint64_t background_stop(struct background *load)
{
	uint64_t window_cpu_ns = 0;

	load->stopping = true;
	if (!load->scheduled)
		background_schedule(load, 0, 0, 0);
	for (unsigned int i = 0; i < load->count; i++) {
		pthread_join(load->workers[i].thread, nullptr);
		window_cpu_ns += load->workers[i].window_cpu_ns;
	}
	pthread_rwlock_destroy(&load->start_lock);
	free(load);
	return window_cpu_ns;
}
