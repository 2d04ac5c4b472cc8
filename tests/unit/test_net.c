// SPDX-License-Identifier: GPL-2.0-or-later
#include "unit.h"

#include "net/directions.h"
#include "net/names.h"
#include "util/parse.h"

static void assert_stripped(const char *transform, const char *expected)
{
	autofree char *actual = strip_iv_generator(transform);

	assert_string_equal(actual, expected);
}

static void test_strip_iv_generator(void **state)
{
	assert_stripped("seqiv(rfc4106-gcm-aesni)", "rfc4106-gcm-aesni");
	assert_stripped("echainiv(authenc(hmac-sha1-lib,cbc-aes-aesni))",
			"authenc(hmac-sha1-lib,cbc-aes-aesni)");
	assert_stripped("echainiv-authenc-hmac-sha1-cbc-aes-caam",
			"echainiv-authenc-hmac-sha1-cbc-aes-caam");
	assert_stripped("seqiv(", "seqiv(");
}

/* 1,000 packets that cost the sessions @cpu_ns each, of which @async_count completed later. */
static struct run_result make_result(uint64_t cpu_ns, uint64_t async_count)
{
	return (struct run_result){ .counters = {
					    [MACBENCH_A_COUNTERS_OPS] = 1000,
					    [MACBENCH_A_COUNTERS_RUN_OPS] = 1000,
					    [MACBENCH_A_COUNTERS_SENT] = 1000,
					    [MACBENCH_A_COUNTERS_WORK] =
						    1000ULL * MACBENCH_WORK_PER_OP,
					    [MACBENCH_A_COUNTERS_CPU_NS] = 1000 * cpu_ns,
					    [MACBENCH_A_COUNTERS_ASYNC_OPS] = async_count,
				    } };
}

static void add_iteration(struct measurement *m, uint64_t async_count)
{
	struct net_iteration iteration = { .protected.result = make_result(5000, async_count),
					   .plain.result = make_result(2000, 0),
					   .baseline.null_result = make_result(3000, 0) };

	net_metrics_add_iteration(m, &iteration);
}

static struct measurement make_measurement(void)
{
	static struct target target;
	auto_string_map values = {};
	struct measurement m;
	struct cell cell;

	string_map_set(&values, "algorithm", "hmac(sha256)");
	string_map_set(&values, "protocol", "ah");
	string_map_set(&values, "line-rate", "8Gbit");
	assert_int_equal(cell_init(&cell, &values), 0);
	measurement_init(&m, &cell, &target, cell.algorithm);
	m.sessions = 1;
	m.timing = (struct timing){ 10 * NS_PER_MS, 0, 10 * NS_PER_MS };
	return m;
}

static void test_samples_have_one_cpu_scope(void **state)
{
	struct measurement m = make_measurement();

	add_iteration(&m, 0);
	add_iteration(&m, 0);
	assert_string_equal(m.row->net->cpu_scope, "sessions");
	assert_near(row_get_samples(m.row, METRIC_ADDED_CPU_NS)->items[1], 3000, 0);
	assert_near(row_get_samples(m.row, METRIC_CRYPTO_NS)->items[1], 2000, 0);

	add_iteration(&m, 1000);
	assert_int_equal(m.row->timing.iterations, 1);
	add_iteration(&m, 0);
	assert_string_equal(m.row->net->cpu_scope, "machine");
	assert_int_equal(m.row->timing.iterations, 2);
	assert_int_equal(m.row->net->sent, 4000);
	measurement_free(&m);
}

/* 500 of the packets were timed, with a clock that takes 10 ns to read. */
static struct run_result make_directed_result(uint64_t tx_ns, uint64_t rx_ns)
{
	struct run_result result = make_result(tx_ns + rx_ns, 0);

	result.timer_overhead_ns = 10;
	result.counters[MACBENCH_A_COUNTERS_TIMED_PACKETS] = 500;
	result.counters[MACBENCH_A_COUNTERS_TX_NS] = 500 * (tx_ns + 20);
	result.counters[MACBENCH_A_COUNTERS_RX_NS] = 500 * (rx_ns + 20);
	return result;
}

static void test_directions(void **state)
{
	static const struct {
		enum metric metric;
		double value;
	} expected[] = {
		{ METRIC_TX_CPU_NS, 3000 },	{ METRIC_TX_CRYPTO_NS, 1800 },
		{ METRIC_TX_PROTOCOL_NS, 200 }, { METRIC_RX_CPU_NS, 4000 },
		{ METRIC_RX_CRYPTO_NS, 2500 },	{ METRIC_RX_PROTOCOL_NS, 900 },
		{ METRIC_LINE_OPS_PER_S, 2e6 }, { METRIC_TX_CORES, 6 },
		{ METRIC_RX_CORES, 8 },		{ METRIC_CORE_WIRE_BYTES_PER_S, 125e6 },
	};
	struct net_iteration iteration = {
		.protected = { .result = make_directed_result(3000, 4000),
			       .wire_bytes = 1000 * 500 },
		.baseline.null_result = make_directed_result(1200, 1500),
		.plain.result = make_directed_result(1000, 600),
	};
	struct measurement m = make_measurement();

	directions_add_iteration(&m, &iteration);
	for (size_t i = 0; i < ARRAY_SIZE(expected); i++)
		assert_near(row_get_samples(m.row, expected[i].metric)->items[0], expected[i].value,
			    1e-6);
	m.row->offload = true;
	directions_add_iteration(&m, &iteration);
	assert_true(isnan(row_get_samples(m.row, METRIC_TX_CORES)->items[1]));
	measurement_free(&m);
}

static void test_nonpositive_direction_cost_is_within_noise(void **state)
{
	struct measurement m = { .row = value_new(&result_row_type) };
	struct diagnostic_list *problems = &m.row->workflow.problems;
	struct net_iteration iteration = { .baseline = { .encrypt_ns = 500, .decrypt_ns = -55 } };
	uint64_t *protected = iteration.protected.result.counters;
	uint64_t *plain = iteration.plain.result.counters;

	protected[MACBENCH_A_COUNTERS_TIMED_PACKETS] = plain[MACBENCH_A_COUNTERS_TIMED_PACKETS] = 1;
	protected[MACBENCH_A_COUNTERS_TX_NS] = protected[MACBENCH_A_COUNTERS_RX_NS] = 3000;
	plain[MACBENCH_A_COUNTERS_TX_NS] = plain[MACBENCH_A_COUNTERS_RX_NS] = 2000;
	directions_add_iteration(&m, &iteration);
	assert_non_null(diagnostic_find(problems, "within-noise"));
	assert_non_null(strstr(problems->items[0].text, "rx_crypto_ns"));

	/* The median becomes positive. */
	iteration.baseline.decrypt_ns = 500;
	directions_add_iteration(&m, &iteration);
	assert_int_equal(problems->count, 0);

	iteration.baseline.encrypt_ns = 1000;
	for (int i = 0; i < 3; i++)
		directions_add_iteration(&m, &iteration);
	assert_non_null(diagnostic_find(problems, "within-noise"));
	assert_non_null(strstr(problems->items[0].text, "tx_protocol_ns"));
	value_delete(&result_row_type, m.row);
}

static void test_bit_rates(void **state)
{
	double bits_per_s;

	for (auto text = (const char *[]){ "2.5Gbit", "2.5 gbit/s", "2500Mbps", "2.5G", nullptr };
	     *text; text++) {
		assert_int_equal(parse_bit_rate(*text, &bits_per_s), 0);
		assert_near(bits_per_s, 2.5e9, 0);
	}
	for (auto text = (const char *[]){ "10", "0", "10GB", "10GBps", "-1Gbit", "11Tbit", "",
					   nullptr };
	     *text; text++)
		assert_true(parse_bit_rate(*text, &bits_per_s) < 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_strip_iv_generator),
		cmocka_unit_test(test_directions),
		cmocka_unit_test(test_nonpositive_direction_cost_is_within_noise),
		cmocka_unit_test(test_bit_rates),
		cmocka_unit_test(test_samples_have_one_cpu_scope),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
