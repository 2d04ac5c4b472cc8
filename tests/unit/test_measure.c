// SPDX-License-Identifier: GPL-2.0-or-later
/* From a run's raw counts to the members of a row. */
#include "measure/degradation.h"
#include "measure/interrupts.h"
#include "measure/latency.h"
#include "measure/metrics.h"
#include "measure/warmup.h"
#include "result/result.h"
#include "unit.h"

/* The slices have a rate of 1000 with 2% noise, times @get_factor. */
static double find_warmup(double (*get_factor)(int slice), unsigned short *seed)
{
	double slices[MACBENCH_SLICES];

	for (int i = 0; i < MACBENCH_SLICES; i++)
		slices[i] = get_factor(i) * (980 + 40 * erand48(seed));
	return warmup_find_fraction(slices, MACBENCH_SLICES);
}

static double get_stall_factor(int slice)
{
	return slice == 20 ? 0.1 : 1;
}

static double get_slow_start_factor(int slice)
{
	return slice < 16 ? 0.5 : 1;
}

static double get_decline_factor(int slice)
{
	return 1 - slice / 80.0;
}

static double get_oscillation_factor(int slice)
{
	return slice / 4 % 2 ? 0.5 : 1;
}

static void warmup_is_detected_despite_noise(void **state)
{
	unsigned short seed[3] = { 3 };

	for (int trial = 0; trial < 100; trial++) {
		assert_near(find_warmup(get_stall_factor, seed), 0, 0);
		assert_near(find_warmup(get_slow_start_factor, seed), 0.5, 0.04);
		assert_true(isnan(find_warmup(get_decline_factor, seed)));
		assert_true(isnan(find_warmup(get_oscillation_factor, seed)));
	}
}

static void percentiles_require_enough_timed_calls(void **state)
{
	struct run_result result = { .bucket_count = 2 };
	auto_latency latency = {};

	result.counters[MACBENCH_A_COUNTERS_STEADY_CALLS] = 250;
	result.counters[MACBENCH_A_COUNTERS_MAX_LATENCY_NS] = 900;
	result.buckets = (struct bucket[]){ { 100, 490 }, { 904, 5 } };
	latency_add_run(&latency, &result);
	result.buckets = (struct bucket[]){ { 100, 490 }, { 200, 15 } };
	latency_add_run(&latency, &result);
	assert_int_equal(latency.histogram.ns.count, 3);
	assert_near(latency.p50_ns, 100, 0);
	assert_near(latency.p99_ns, 200, 0);
	assert_true(isnan(latency.p999_ns));
	assert_near(latency.mean_ns, 105.52, 1e-9);
	assert_near(latency.jitter_ns, 57.894, 1e-3);

	latency.timed_calls = 1000;
	latency_update_statistics(&latency);
	assert_near(latency.p999_ns, 900, 0);
}

/* The plain mean of the 20 timed calls would be 520. */
static void cold_calls_count_once_in_task_mode(void **state)
{
	const uint64_t counters[MACBENCH_A_COUNTERS_PAD] = {
		[MACBENCH_A_COUNTERS_OPS] = 1000,	  [MACBENCH_A_COUNTERS_STEADY_CALLS] = 10,
		[MACBENCH_A_COUNTERS_STEADY_NS] = 1500,	  [MACBENCH_A_COUNTERS_SWITCHED_CALLS] = 10,
		[MACBENCH_A_COUNTERS_SWITCHED_NS] = 9500,
	};

	assert_near(metrics_get_task_ns(counters, 30), 128, 1e-9);
}

static struct interrupt_snapshot make_snapshot(uint64_t time_ms, int crypto_count, int nic_count)
{
	autofree char *text = xasprintf("      CPU0  CPU1\n"
					" 11:   900   800  GICv3  27 Level  arch_timer\n"
					" 24:     3    %d  PCI-MSIX  1-edge  virtio0-dataq.0\n"
					" 25:    %d     0  PCI-MSIX  2-edge  eth0\n"
					"LOC:   500   600  Local timer interrupts\nERR:  0\n",
					crypto_count, nic_count);

	return interrupts_parse(text, time_ms * NS_PER_MS);
}

static void only_device_interrupts_are_parsed(void **state)
{
	auto_interrupt_snapshot snapshot = make_snapshot(1, 4, 0);

	assert_int_equal(snapshot.counts.count, 2);
	assert_near(*named_number_get(&snapshot.counts, "virtio0-dataq.0"), 7, 0);
}

/* A run of 100 ms and 1,000 operations at depth 4, followed by 20 ms of idle time. */
static double attribute_interrupts(int crypto_count, int nic_count, int idle_nic_count)
{
	auto_interrupt_snapshot start = make_snapshot(1, 0, 0);
	auto_interrupt_snapshot end = make_snapshot(101, crypto_count, nic_count);
	auto_interrupt_snapshot idle_end =
		make_snapshot(121, crypto_count, nic_count + idle_nic_count);
	struct named_number_list per_op = {};
	double total = interrupts_attribute(&per_op, &start, &end, &idle_end, 1000, 4);

	assert_int_equal(per_op.count, total > 0);
	value_free(&named_number_list_type, &per_op);
	return total;
}

static void unrelated_interrupts_are_not_attributed(void **state)
{
	assert_near(attribute_interrupts(0, 5200, 1000), 0, 0);
	assert_near(attribute_interrupts(0, 3, 0), 0, 0);
	assert_near(attribute_interrupts(250, 0, 0), 0.25, 0);
	assert_near(attribute_interrupts(1000, 5200, 1000), 1, 0);
}

static struct result_row *add_row(struct result *result, int size, const char *park, double wall_ns)
{
	struct result_row *row = result_add_row(result);

	row->size_bytes = size;
	string_map_set(&row->conditions, "park", park);
	row_set_estimate(row, METRIC_WALL_NS, (struct estimate){ wall_ns });
	row_set_estimate(row, METRIC_CPU_NS, (struct estimate){ 100 });
	return row;
}

static void degradation_requires_same_workload(void **state)
{
	auto_result result = {};
	const struct result_row *parked = add_row(&result, 64, "1", 95);
	const struct result_row *baseline = add_row(&result, 64, "none", 50);
	const struct result_row *other_size = add_row(&result, 16, "1", 20);

	degradation_update_rows(&result.rows);
	assert_near(parked->degradation->apparent_percent, 90, 1e-9);
	assert_near(parked->degradation->absolute_percent, 0, 0);
	assert_null(baseline->degradation);
	assert_null(other_size->degradation);
}

static void restart_discards_problems_of_discarded_iterations(void **state)
{
	struct diagnostic_list *problems;
	struct target target = {};
	struct measurement m;

	measurement_init(&m, &(struct cell){ .sessions = 1 }, &target, "md5");
	problems = &m.row->workflow.problems;
	diagnostic_set(problems, "overloaded", "text");
	diagnostic_set(problems, "rejected", "text");
	diagnostic_set(problems, "lost", "text");
	measurement_restart(&m);
	assert_int_equal(problems->count, 1);
	assert_string_equal(problems->items[0].code, "rejected");
	measurement_free(&m);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(warmup_is_detected_despite_noise),
		cmocka_unit_test(percentiles_require_enough_timed_calls),
		cmocka_unit_test(cold_calls_count_once_in_task_mode),
		cmocka_unit_test(only_device_interrupts_are_parsed),
		cmocka_unit_test(unrelated_interrupts_are_not_attributed),
		cmocka_unit_test(degradation_requires_same_workload),
		cmocka_unit_test(restart_discards_problems_of_discarded_iterations),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
