// SPDX-License-Identifier: GPL-2.0-or-later
/* core_cycles from simulated batches, on a core whose clock and SMT sibling change. */
#include "kmod/uapi/core_probes.h"
#include "measure/convergence.h"
#include "measure/core_probes.h"
#include "measure/probe_cpus.h"
#include "stats/core_cycles.h"
#include "unit.h"

#define TRUE_CYCLES 3000.0
#define CONTENDED_SLOWDOWN 1.6
/* So low that even the contended level is a plausible floor for every CPU model. */
#define IDLE_CONTENTION 0.05

static unsigned short seed[3] = { 15 };

static double add_noise(double value)
{
	return value * (0.997 + 0.006 * erand48(seed));
}

/* 200 batches. The sibling is idle for the first @idle_count, and the clock changes every 50. */
static struct probed_batch_list simulate_run(int idle_count, double idle_contention)
{
	struct probed_batch_list batches = {};
	double ghz = 0;

	for (int i = 0; i < 200; i++) {
		double slowdown = i < idle_count ? 1 : CONTENDED_SLOWDOWN;

		ghz = i % 50 ? ghz : 2 + 2 * erand48(seed);
		array_append(&batches,
			     (struct probed_batch){
				     20, add_noise(20 * TRUE_CYCLES * slowdown / ghz),
				     add_noise(ghz), add_noise(idle_contention * slowdown) });
	}
	return batches;
}

static void add_run(struct result_row *row, int idle_count, double idle_contention)
{
	auto_array struct probed_batch_list batches = simulate_run(idle_count, idle_contention);

	core_probes_add_run(row, &batches);
}

static void contention_and_clock_changes_are_removed(void **state)
{
	for (int idle_count = 30; idle_count <= 200; idle_count += 10) {
		auto_array struct probed_batch_list batches =
			simulate_run(idle_count, IDLE_CONTENTION);
		struct batch_summary summary;

		/* An interrupt in one clock probe must not become the floor. */
		batches.items[3].contention /= 2;
		summary = batches_summarize(&batches, batches_find_floor(&batches));
		assert_near(summary.median_cycles, TRUE_CYCLES, 0.003 * TRUE_CYCLES);
		assert_near(summary.contended_share, 1 - idle_count / 200.0, 0.04);
	}
}

static void rare_slow_batches_raise_only_the_mean(void **state)
{
	auto_array struct probed_batch_list batches = simulate_run(200, IDLE_CONTENTION);
	struct batch_summary summary;

	for (int i = 25; i < 200; i += 50)
		batches.items[i].ns *= 6;
	batches.items[10].ns = 5 * NS_PER_MS; /* descheduled by a host */
	summary = batches_summarize(&batches, IDLE_CONTENTION);
	assert_near(summary.median_cycles, TRUE_CYCLES, 0.003 * TRUE_CYCLES);
	assert_near(summary.mean_cycles, 1.1 * TRUE_CYCLES, 0.01 * TRUE_CYCLES);
}

static void slow_sessions_raise_neither_median_nor_mean(void **state)
{
	auto_array struct probed_batch_list batches = simulate_run(150, IDLE_CONTENTION);
	static const double slowdowns[] = { 1.28, 1, 1.14 };
	struct batch_summary summary;

	for (uint32_t i = 0; i < batches.count; i++) {
		batches.items[i].session = i / 50;
		batches.items[i].ns *= slowdowns[i / 50];
	}
	summary = batches_summarize(&batches, batches_find_floor(&batches));
	assert_near(summary.median_cycles, TRUE_CYCLES, 0.003 * TRUE_CYCLES);
	assert_near(summary.mean_cycles, TRUE_CYCLES, 0.003 * TRUE_CYCLES);
}

static void probed_runs_rotate_over_the_allowed_cpus(void **state)
{
	/* No machine describes these CPUs, so they are of one type. */
	const int first = CPU_SETSIZE - 3, second = CPU_SETSIZE - 1;
	struct cell cell = {};

	CPU_SET(first, &cell.cpus);
	CPU_SET(second, &cell.cpus);
	assert_int_equal(probe_cpus_get_home(&cell), first);
	assert_int_equal(probe_cpus_select(&cell, first), first);
	probe_cpus_advance();
	assert_int_equal(probe_cpus_select(&cell, first), second);
	cell.state.level = LEVEL_MIN;
	assert_int_equal(probe_cpus_select(&cell, first), first);
	cell.state.level = LEVEL_UNSET;
	probe_cpus_advance();
	assert_int_equal(probe_cpus_select(&cell, first), first);
}

/* Each attempt reads the clock around both chains. The first 100 XOR chains are 30% slower. */
static __u64 read_contended_clock_ns(void)
{
	static __u64 now_ns, reading_count;
	bool is_slow = reading_count < 400 && reading_count % 4 == 3;

	reading_count++;
	return now_ns += is_slow ? 3900 : 3000;
}

static void calibration_repeats_until_the_ratio_is_integral(void **state)
{
	assert_int_equal(mb_calibrate_clock_probe(read_contended_clock_ns),
			 3 * MB_CLOCK_PROBE_MULTIPLIES);
}

static void false_floor_is_replaced(void **state)
{
	struct result_row *row = value_new(&result_row_type), *other = value_new(&result_row_type);

	add_run(row, 0, IDLE_CONTENTION);
	assert_int_equal(row_get_samples(row, METRIC_CORE_CYCLES)->count, 1);
	add_run(other, 100, IDLE_CONTENTION);
	assert_true(core_probes_are_stale(row));
	add_run(row, 0, IDLE_CONTENTION);
	assert_true(isnan(core_probes_estimate(row).median));
	add_run(row, 100, IDLE_CONTENTION);
	assert_false(core_probes_are_stale(row));
	assert_near(core_probes_estimate(row).median, TRUE_CYCLES, 0.003 * TRUE_CYCLES);
	value_delete(&result_row_type, row);
	value_delete(&result_row_type, other);
}

/* Runs the stopping rule. The sibling is busy throughout the first @busy_runs probed runs. */
static struct result_row *measure_cell(int busy_runs)
{
	const struct cell cell = { .precision = 0.01, .budget_ns = 500 * NS_PER_MS };
	struct result_row *row = value_new(&result_row_type);
	struct convergence_state convergence = {};

	core_probes_update_floor(IDLE_CONTENTION);
	row->latency = value_new(&row_latency_type);
	row->latency->timed_calls = 100;
	do {
		if (convergence_needs_iteration(&cell, &convergence, row))
			row_add_sample(row, METRIC_CPU_NS, 1000 + 100 * row->timing.iterations++);
		add_run(row, busy_runs-- > 0 ? 0 : 150, IDLE_CONTENTION);
		convergence.probed_runs++;
		convergence.probe_elapsed_ns += 5 * NS_PER_MS;
	} while (!convergence_check(&cell, &convergence, row).action);
	row_set_estimate(row, METRIC_CPU_NS, (struct estimate){ 1250, 1249, 1251 });
	row_set_estimate(row, METRIC_OPS_PER_S, (struct estimate){ 8e5, 8e5, 8e5 });
	row_set_estimate(row, METRIC_TX_CORES, (struct estimate){ 2.5, 2.5, 2.5 });
	core_probes_summarize(row);
	return row;
}

static void contended_cell_is_retried_without_more_iterations(void **state)
{
	struct result_row *row = measure_cell(40);
	struct estimate cycles = row_get_estimate(row, METRIC_CORE_CYCLES);

	assert_true(row->workflow.converged);
	assert_int_equal(row->timing.iterations, 6);
	assert_int_equal(row->probes->runs, 46);
	assert_true(cycles.low < TRUE_CYCLES && TRUE_CYCLES < cycles.high);
	assert_near(row_get_estimate(row, METRIC_CPU_NS).low, row->probes->low_ns, 1e-6);
	assert_near(row_get_estimate(row, METRIC_OPS_PER_S).low, 1e9 / row->probes->high_ns, 1e-3);
	assert_near(row_get_estimate(row, METRIC_TX_CORES).high, row->probes->high_ns / 500, 1e-6);
	value_delete(&result_row_type, row);
}

static void always_contended_cell_has_no_core_cycles(void **state)
{
	struct result_row *row = measure_cell(1000);

	assert_true(isnan(row_get_median(row, METRIC_CORE_CYCLES)));
	assert_non_null(diagnostic_find(&row->workflow.problems, "contended"));
	assert_near(row->probes->contended_share, 1, 0);
	value_delete(&result_row_type, row);
}

int main(void)
{
	/* The process's floor only decreases, so false_floor_is_replaced() must be its first user.
	 */
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(contention_and_clock_changes_are_removed),
		cmocka_unit_test(rare_slow_batches_raise_only_the_mean),
		cmocka_unit_test(false_floor_is_replaced),
		cmocka_unit_test(calibration_repeats_until_the_ratio_is_integral),
		cmocka_unit_test(slow_sessions_raise_neither_median_nor_mean),
		cmocka_unit_test(probed_runs_rotate_over_the_allowed_cpus),
		cmocka_unit_test(contended_cell_is_retried_without_more_iterations),
		cmocka_unit_test(always_contended_cell_has_no_core_cycles),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
