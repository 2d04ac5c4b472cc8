// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The core probes run before and after each section of a handshake that a meter times. A batch is
 * one role's sections of one handshake, and has the highest contention of that handshake's probes.
 */
#include "tls/core_cycles.h"

#include <alloca.h>
#include <sched.h>
#include <sys/resource.h>

#include "kmod/uapi/core_probes.h"
#include "measure/core_probes.h"
#include "result/environment.h"
#include "stats/core_cycles.h"
#include "util/interrupt.h"
#include "util/progress.h"

/*
 * A section can last milliseconds, in which no probe runs. A run is therefore only slightly longer
 * than the 10 clean batches that a sample needs, and gives one only if contention was rare.
 */
#define HANDSHAKES_PER_RUN 13
#define TARGET_SAMPLE_COUNT 6
/* A suite's time limit, for each of --iterations. One run may exceed it. */
#define BUDGET_NS_PER_ITERATION (50 * NS_PER_MS)
#define MAX_CLOCK_RATIO 1.02
#define MAX_PADDING_BYTES 4096
#define CALIBRATION_SAMPLES 101

static double timer_overhead_ns, clock_probe_cycles;
static struct probed_batch_list probes; /* of the current run, without operations */
static uint64_t section_start_ns;

static double get_elapsed_ns(uint64_t start_ns)
{
	return (double)(tls_read_wall_clock_ns() - start_ns) - timer_overhead_ns;
}

static double time_function(void (*function)(void))
{
	uint64_t start_ns = tls_read_wall_clock_ns();

	function();
	return get_elapsed_ns(start_ns);
}

static void run_probes(void)
{
	double ghz = clock_probe_cycles / time_function(mb_run_clock_probe);
	double cycles = time_function(mb_run_contention_probe) * ghz;

	array_append(&probes,
		     (struct probed_batch){ .ghz = ghz,
					    .contention = cycles / MB_CONTENTION_PROBE_NOPS });
}

static void start_section(void)
{
	run_probes();
	section_start_ns = tls_read_wall_clock_ns();
}

static void stop_section(struct tls_reading *total)
{
	total->value[TLS_WALL_NS] += get_elapsed_ns(section_start_ns);
	run_probes();
}

static const struct tls_meter_ops probed_meter = { start_section, stop_section, TLS_WALL_NS,
						   TLS_WALL_NS };

static __u64 read_clock_ns(void)
{
	return tls_read_wall_clock_ns();
}

/* Returns false if the probes do not work on this machine. */
static bool calibrate_probes(void)
{
	double samples_ns[CALIBRATION_SAMPLES];

	for (size_t i = 0; i < ARRAY_SIZE(samples_ns); i++)
		samples_ns[i] = get_elapsed_ns(tls_read_wall_clock_ns());
	timer_overhead_ns += stats_get_median(samples_ns, ARRAY_SIZE(samples_ns));
	clock_probe_cycles = mb_calibrate_clock_probe(read_clock_ns);
	return clock_probe_cycles > 0;
}

static long count_context_switches(void)
{
	struct rusage usage = {};

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw + usage.ru_nivcsw;
}

/* Combines the probes from index @first on. A change of frequency invalidates the batch. */
static struct probed_batch combine_probes(size_t first)
{
	double min_ghz = INFINITY, max_ghz = 0;
	struct probed_batch batch = { .ops = 1 };

	for (size_t i = first; i < probes.count; i++) {
		min_ghz = fmin(min_ghz, probes.items[i].ghz);
		max_ghz = fmax(max_ghz, probes.items[i].ghz);
		batch.ghz += probes.items[i].ghz / (double)(probes.count - first);
		batch.contention = fmax(batch.contention, probes.items[i].contention);
	}
	batch.is_preempted = max_ghz > min_ghz * MAX_CLOCK_RATIO;
	return batch;
}

static int add_handshake(const struct tls_library_ops *library, const struct tls_suite *suite,
			 struct probed_batch_list *batches)
{
	struct tls_trial trial = { &(struct tls_task){ TLS_HANDSHAKE_TASK, *suite },
				   &probed_meter };
	long switch_count = count_context_switches();
	size_t first_probe = probes.count;
	int err = library->run_task[TLS_HANDSHAKE_TASK](&trial);
	struct probed_batch batch = combine_probes(first_probe);

	batch.is_preempted |= count_context_switches() != switch_count;
	for (size_t role = 0; !err && role < TLS_ROLES; role++) {
		batch.ns = trial.sample.readings[role].value[TLS_WALL_NS];
		array_append(&batches[role], batch);
	}
	return err;
}

/* Random padding gives each run its own stack and heap addresses, on which the cost depends. */
[[gnu::noinline]] static void add_run(const struct tls_library_ops *library,
				      const struct tls_suite *suite, struct result_row *const *rows)
{
	autofree void *heap_padding = xcalloc(1 + random() % MAX_PADDING_BYTES, 1);
	volatile char *stack_padding = alloca(1 + random() % MAX_PADDING_BYTES);
	struct probed_batch_list batches[TLS_ROLES] = {};
	int err = 0;

	*stack_padding = 0;
	for (int i = 0; !err && i < HANDSHAKES_PER_RUN && !is_interrupted(); i++)
		err = add_handshake(library, suite, batches);
	/* Under icount the estimator replaces the probes' values. */
	if (!streq(environment_get_platform(), "icount"))
		core_probes_update_floor(batches_find_floor(&probes));
	array_free(&probes);
	for (size_t role = 0; role < TLS_ROLES; role++) {
		core_probes_add_run(rows[role], &batches[role]);
		array_free(&batches[role]);
	}
}

/* Each type of core has its own contention floor, so the thread must not migrate in a run. */
static void add_pinned_run(const struct tls_library_ops *library, const struct tls_suite *suite,
			   struct result_row *const *rows, int cpu)
{
	cpu_set_t original, pinned = {};

	CPU_SET(cpu, &pinned);
	if (sched_getaffinity(0, sizeof(original), &original) ||
	    sched_setaffinity(0, sizeof(pinned), &pinned))
		return;
	core_probes_select_cpu(cpu);
	add_run(library, suite, rows);
	sched_setaffinity(0, sizeof(original), &original);
}

static bool needs_run(struct result_row *const *rows, double spent_ns, double budget_ns)
{
	double run_ns = HANDSHAKES_PER_RUN * (row_get_median(rows[TLS_CLIENT], METRIC_CPU_NS) +
					      row_get_median(rows[TLS_SERVER], METRIC_CPU_NS));

	/* @run_ns is NaN for a failed row. */
	return run_ns <= 2 * budget_ns && spent_ns < budget_ns &&
	       (row_get_samples(rows[TLS_CLIENT], METRIC_CORE_CYCLES)->count <
			TARGET_SAMPLE_COUNT ||
		core_probes_are_stale(rows[TLS_CLIENT]));
}

/* Runs the suites round-robin, so that a contended suite is retried later. */
void tls_measure_core_cycles(const struct tls_plan *plan, const struct tls_library_ops *library,
			     const struct row_list *rows)
{
	double budget_ns = (double)(plan->iterations * BUDGET_NS_PER_ITERATION);
	int cpu = sched_getcpu();
	double spent_ns[TLS_MAX_SUITES] = {}, total_ns = 0;
	bool has_run = cpu >= 0 && plan->meter == TLS_TIME_METER &&
		       !streq(environment_get_platform(), "emulated") && calibrate_probes();

	while (has_run) {
		has_run = false;
		for (size_t i = 0; i < plan->suite_count && !is_interrupted(); i++) {
			struct result_row *const *suite_rows = rows->items + i * TLS_ROLES;
			uint64_t start_ns = get_monotonic_ns();
			double elapsed_ns;

			if (!needs_run(suite_rows, spent_ns[i], budget_ns))
				continue;
			progress_show(total_ns / budget_ns / (double)plan->suite_count,
				      "core cycles of %s", plan->suites[i].exchange->name);
			add_pinned_run(library, &plan->suites[i], suite_rows, cpu);
			elapsed_ns = (double)(get_monotonic_ns() - start_ns);
			spent_ns[i] += elapsed_ns;
			total_ns += elapsed_ns;
			has_run = true;
		}
	}
	progress_clear();
	row_list_for_each(row, rows) {
		/* An empty run discards the samples that a lower floor has invalidated. */
		if (core_probes_are_stale(row))
			core_probes_add_run(row, &(struct probed_batch_list){});
		if (row->status == ROW_OK && plan->meter == TLS_TIME_METER)
			core_probes_summarize(row);
	}
}
