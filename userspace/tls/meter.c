// SPDX-License-Identifier: GPL-2.0-or-later
#include "tls/meter.h"

#include <linux/perf_event.h>
#include <math.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>
#if defined(__x86_64__) || defined(__i386__)
#include <x86intrin.h>
#endif

#include "result/environment.h"
#include "stats/estimate.h"

#define CALIBRATION_SAMPLES 201
#define FREQUENCY_CACHE_NS NS_PER_MS

const char *const tls_meter_names[] = { "time", "callgrind", nullptr };
const enum metric tls_quantity_metrics[] = {
	METRIC_CPU_NS,	     METRIC_WALL_NS,	   METRIC_CYCLES,    METRIC_ESTIMATED_CYCLES,
	METRIC_INSTRUCTIONS, METRIC_BRANCH_MISSES, METRIC_L1_MISSES, METRIC_L2_MISSES,
};

struct counter {
	uint64_t cycles, enabled_ns, running_ns;
};

static bool coarse_thread_clock;
static double (*read_nominal_ghz)(int cpu); /* set if that is the cycle source */
static int counter_fd = -1;
static double cycles_per_ns = NAN;
static struct tls_reading overhead;
static struct counter start_counter;
static uint64_t start_cpu_ns, start_wall_ns;

/* Where the thread's clock is coarse, the wall clock is a system call, slower than some tasks. */
uint64_t tls_read_wall_clock_ns(void)
{
#if defined(__x86_64__) || defined(__i386__)
	if (coarse_thread_clock && isfinite(cycles_per_ns)) {
		__asm__ volatile("lfence" ::: "memory"); /* waits for the timed instructions */
		return (uint64_t)((long double)__rdtsc() / cycles_per_ns);
	}
#endif
	return get_monotonic_ns();
}

static struct counter read_counter(void)
{
	struct counter counter;

	if (counter_fd < 0 || read(counter_fd, &counter, sizeof(counter)) != sizeof(counter))
		return (struct counter){};
	return counter;
}

static double read_elapsed_cycles(void)
{
	struct counter now = read_counter();
	uint64_t running_ns = now.running_ns - start_counter.running_ns;

	/* The counter stops while it is multiplexed out, and on a core of another type. */
	if (!now.running_ns || running_ns != now.enabled_ns - start_counter.enabled_ns)
		return NAN;
	return (double)(now.cycles - start_counter.cycles);
}

/* A governor changes the frequency, and so does a migration to another type of core. */
static void update_nominal_frequency(void)
{
	static uint64_t expiry_ns;

	if (!read_nominal_ghz || get_monotonic_ns() < expiry_ns)
		return;
	cycles_per_ns = read_nominal_ghz(sched_getcpu());
	expiry_ns = get_monotonic_ns() + FREQUENCY_CACHE_NS;
}

static void start_clocks(void)
{
	start_counter = read_counter();
	start_cpu_ns = get_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	start_wall_ns = tls_read_wall_clock_ns();
}

static void stop_clocks(struct tls_reading *total)
{
	double wall_ns =
		(double)(tls_read_wall_clock_ns() - start_wall_ns) - overhead.value[TLS_WALL_NS];
	double thread_ns = (double)(get_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_cpu_ns) -
			   overhead.value[TLS_CPU_NS];
	double cpu_ns = coarse_thread_clock ? wall_ns : thread_ns;

	update_nominal_frequency();
	total->value[TLS_CYCLES] += counter_fd < 0 ?
					    cpu_ns * cycles_per_ns :
					    read_elapsed_cycles() - overhead.value[TLS_CYCLES];
	total->value[TLS_CPU_NS] += cpu_ns;
	total->value[TLS_WALL_NS] += wall_ns;
}

const struct tls_meter_ops tls_time_meter = { start_clocks, stop_clocks, TLS_CPU_NS, TLS_CYCLES };

static bool open_counter(void)
{
	struct perf_event_attr cycles = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(cycles),
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.exclude_kernel = 1,
		.exclude_hv = 1,
	};

	counter_fd = (int)syscall(SYS_perf_event_open, &cycles, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	/* Some hypervisors offer a counter that never increments. */
	if (counter_fd >= 0 && !read_counter().cycles) {
		close(counter_fd);
		counter_fd = -1;
	}
	return counter_fd >= 0;
}

static double measure_tsc_ghz(void)
{
#if defined(__x86_64__) || defined(__i386__)
	double rates[5];

	for (size_t i = 0; i < ARRAY_SIZE(rates); i++) {
		uint64_t start_ns = get_monotonic_ns(), start_tsc = __rdtsc();

		usleep(2000);
		rates[i] = (double)(__rdtsc() - start_tsc);
		rates[i] /= (double)(get_monotonic_ns() - start_ns);
	}
	return stats_get_median(rates, ARRAY_SIZE(rates));
#else
	return NAN;
#endif
}

static const char *select_cycle_source(double (*read_cpu_ghz)(int cpu))
{
	if (streq(environment_get_platform(), "icount")) {
		cycles_per_ns = 1;
		return "instructions";
	}
	if (open_counter())
		return "pmu";
	cycles_per_ns = measure_tsc_ghz();
	if (isfinite(cycles_per_ns))
		return "tsc";
	read_nominal_ghz = isfinite(read_cpu_ghz(sched_getcpu())) ? read_cpu_ghz : nullptr;
	return read_nominal_ghz ? "nominal" : nullptr;
}

static void calibrate_overhead(void)
{
	double samples[TLS_CYCLES + 1][CALIBRATION_SAMPLES];

	overhead = (struct tls_reading){};
	for (size_t i = 0; i < CALIBRATION_SAMPLES; i++) {
		struct tls_reading reading = {};

		start_clocks();
		stop_clocks(&reading);
		for (size_t quantity = 0; quantity < ARRAY_SIZE(samples); quantity++)
			samples[quantity][i] = reading.value[quantity];
	}
	for (size_t quantity = 0; quantity < ARRAY_SIZE(samples); quantity++)
		overhead.value[quantity] = stats_get_median(samples[quantity], CALIBRATION_SAMPLES);
}

struct tls_clocks tls_time_meter_open(double (*read_cpu_ghz)(int cpu))
{
	const char *source = select_cycle_source(read_cpu_ghz);

	calibrate_overhead();
	/* User-Mode Linux and some boards advance the thread's clock only at a tick. */
	coarse_thread_clock = overhead.value[TLS_CPU_NS] == 0;
	if (coarse_thread_clock)
		calibrate_overhead();
	return (struct tls_clocks){ source, coarse_thread_clock };
}
