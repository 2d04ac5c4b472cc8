// SPDX-License-Identifier: GPL-2.0-or-later
/* The parts of "macctl tls" that need no TLS library. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "stats/fit.h"
#include "tls/model.h"
#include "tls/negotiation.h"
#include "tls/records.h"

static void fit_finds_a_line(void **state)
{
	const double sizes[] = { 64, 1000, 16384 }, costs[] = { 29336, 126680, 1726616 };
	struct cost_fit fit;

	assert_int_equal(fit_costs(sizes, costs, 3, &fit), 0);
	assert_float_equal(fit.fixed, 22680, 0.01);
	assert_float_equal(fit.per_byte, 104, 1e-4);
	assert_true(fit.worst_error < 1e-9);
}

static void nonlinear_costs_give_a_large_error_and_no_negative_coefficient(void **state)
{
	const double sizes[] = { 100, 200, 400 }, costs[] = { 10, 40, 160 };
	struct cost_fit fit;

	assert_int_equal(fit_costs(sizes, costs, 3, &fit), 0);
	assert_true(fit.fixed == 0 && fit.worst_error > 0.5);
}

static void fit_needs_costs_at_two_sizes(void **state)
{
	struct cost_fit fit;

	assert_true(fit_costs((double[]){ 64, 64 }, (double[]){ 1, 2 }, 2, &fit) < 0);
	assert_true(fit_costs((double[]){ 64, 128 }, (double[]){ 1, NAN }, 2, &fit) < 0);
}

static void two_points_have_an_error_only_if_a_coefficient_is_clamped(void **state)
{
	struct cost_fit fit;

	assert_int_equal(fit_costs((double[]){ 64, 128 }, (double[]){ 2, 3 }, 2, &fit), 0);
	assert_true(isnan(fit.worst_error));
	assert_int_equal(fit_costs((double[]){ 64, 128 }, (double[]){ 2, 1 }, 2, &fit), 0);
	assert_true(fit.per_byte == 0 && fit.worst_error > MAX_FIT_ERROR);
}

static void add_record_rows(struct result *result, const struct tls_cipher *cipher,
			    const char *operation, enum row_status last_status)
{
	for (int size = 64; size <= 16384; size *= 16) {
		struct result_row *row = result_add_row(result);

		row->algorithm = xstrdup(cipher->kernel_name);
		row->operation = xstrdup(operation);
		row->status = size == 16384 ? last_status : ROW_OK;
		row->key_bytes = cipher->bits / 8;
		row->sessions = 1;
		row->size_bytes = size;
		row_set_estimate(row, METRIC_CPU_NS, (struct estimate){ 100 + size, NAN, NAN });
	}
}

static void failed_cipher_does_not_affect_other_fits(void **state)
{
	const struct tls_plan plan = { .ciphers = 3, .record_bytes = 1024 };
	auto_result result = { .tls = value_new(&tls_summary_type) };

	add_record_rows(&result, &tls_ciphers[0], "encrypt", ROW_OK);
	add_record_rows(&result, &tls_ciphers[0], "decrypt", ROW_WRONG_OUTPUT);
	add_record_rows(&result, &tls_ciphers[1], "encrypt", ROW_TOO_SHORT);
	assert_true(tls_fit_rows(&plan, &result, &result.tls->records) < 0);
	assert_string_equal(error_get_message(), "AES-128-GCM: its driver failed (wrong-output)");
	assert_int_equal(result.tls->records.count, 1);
	assert_string_equal(result.tls->records.items[0].cipher, "AES-256-GCM");
}

/* The paper sends everything as one record, and rounds 1,624,339.7. */
static void break_even_matches_the_papers_example(void **state)
{
	assert_int_equal(tls_compute_break_even(&(struct tls_record_fit){ .fixed_cost = 22680,
									  .cost_per_byte = 104 },
						168954007, 1e9),
			 1624340);
}

static void break_even_is_the_first_size_to_reach_the_cost(void **state)
{
	unsigned short seed[3] = { 6 };

	for (int i = 0; i < 20000; i++) {
		/* Whole numbers keep the sums exact, and small ones hit the boundary cases. */
		struct tls_record_fit fit = { .fixed_cost = floor(erand48(seed) * 50) + i % 2,
					      .cost_per_byte =
						      floor(erand48(seed) * 5) + 1 - i % 2 };
		double record_bytes = floor(erand48(seed) * 40) + 1;
		double cost = floor(erand48(seed) * 3000) + 1;
		double bytes = tls_compute_break_even(&fit, cost, record_bytes);

		assert_true(tls_compute_records_cost(&fit, bytes, record_bytes) >= cost);
		assert_true(tls_compute_records_cost(&fit, bytes - 1, record_bytes) < cost);
	}
}

/* clang-format off */
static const uint8_t server_flight[] = {
	22, 3, 3, 0, 42,	/* a record */
	2, 0, 0, 38, 3, 3,	/* ServerHello, whose random and session follow */
	[44] = 0xc0, 0x2f, 0,	/* ECDHE-RSA with AES-128-GCM */
	22, 3, 3, 0, 13,
	12, 0, 0, 9,		/* ServerKeyExchange */
	3, 0, 23, 1, 4, 4, 1, 0, 0,	/* secp256r1, a point, RSA with SHA-256, a signature */
};
/* clang-format on */

static int check_flight(size_t length, enum tls_version version, int exchange, int level,
			uint16_t suite_id)
{
	const struct tls_suite suite = { version, &tls_key_exchanges[exchange],
					 &tls_levels[level] };
	struct tls_server_flight flight;

	return tls_parse_server_flight(server_flight, length, suite.exchange, &flight) ?:
		       tls_check_server_flight(&flight, &suite, suite_id);
}

static void flight_check_detects_every_mismatch(void **state)
{
	enum {
		ECDHE_RSA = 6,
		ECDHE_ECDSA = 7,
		DHE_RSA = 9,
		NORMAL = 1,
		HIGH = 2,
		ID = 0xc02f
	};
	const size_t full_length = sizeof(server_flight);

	assert_int_equal(check_flight(full_length, TLS_1_2, ECDHE_RSA, NORMAL, ID), 0);
	assert_true(check_flight(full_length, TLS_1_2, ECDHE_RSA, HIGH, ID) < 0);
	assert_string_equal(error_get_message(), "the negotiated group is 23, expected 24");
	assert_true(check_flight(full_length, TLS_1_3, ECDHE_RSA, NORMAL, ID) < 0);
	assert_true(check_flight(full_length, TLS_1_2, ECDHE_RSA, NORMAL, ID + 1) < 0);
	assert_true(check_flight(full_length, TLS_1_2, ECDHE_ECDSA, NORMAL, ID) < 0);
	assert_true(check_flight(full_length, TLS_1_2, DHE_RSA, NORMAL, ID) < 0);
	for (size_t length = 0; length < full_length - 2; length++)
		assert_true(check_flight(length, TLS_1_2, ECDHE_RSA, NORMAL, ID) < 0);
}

static void flight_check_detects_a_rejected_ticket(void **state)
{
	const struct tls_suite resumed = { TLS_1_3, &tls_key_exchanges[TLS_KEY_EXCHANGES - 1],
					   TLS_NORMAL_LEVEL, &tls_groups[0] };
	struct tls_server_flight flight = { 0x0304, 0x1301, 29, .accepts_psk = true };

	assert_int_equal(tls_check_server_flight(&flight, &resumed, 0x1301), 0);
	flight.accepts_psk = false;
	assert_true(tls_check_server_flight(&flight, &resumed, 0x1301) < 0);
	assert_string_equal(error_get_message(), "the negotiated PSK count is 0, expected 1");
}

static void add_sample(struct tls_measurements *measurements, enum tls_task_kind kind,
		       struct tls_suite suite, double first_side_ns, double second_side_ns)
{
	tls_series_add_sample(
		tls_find_series(&measurements->series, &(struct tls_task){ kind, suite }),
		&(struct tls_sample){ { { { first_side_ns } }, { { second_side_ns } } }, 1 });
}

/* The paper's worked example, with the client's authentication split into its two signatures. */
static void parts_match_the_papers_example(void **state)
{
	auto_result partial = { .tls = value_new(&tls_summary_type) };
	auto_result result = { .tls = value_new(&tls_summary_type) };
	auto_string_map options = {};
	struct tls_plan plan;
	struct tls_measurements measurements = { &plan };
	const struct tls_parts *client, *server;
	struct tls_suite psk;

	string_map_set(&options, "key-exchange", "ECDHE-RSA");
	string_map_set(&options, "level", "high");
	assert_int_equal(tls_plan_parse(&options, &plan), 0);
	measurements.series = tls_series_list_new(&plan);
	psk = (struct tls_suite){ TLS_1_2, TLS_PLAIN_PSK, plan.suites[0].level };
	add_sample(&measurements, TLS_HANDSHAKE_TASK, plan.suites[0], 96730901, 409652623);
	add_sample(&measurements, TLS_HANDSHAKE_TASK, psk, 1355005, 1381497);
	add_sample(&measurements, TLS_CHAIN_TASK, plan.suites[0], 1117868, 0);
	add_sample(&measurements, TLS_SIGNATURE_TASK, plan.suites[0], 3295296, 317087210);
	add_sample(&measurements, TLS_AGREEMENT_TASK, plan.suites[0], 45900358, 44331330);
	tls_compute_result(&measurements, &partial);
	assert_int_equal(partial.rows.items[TLS_CLIENT]->status, ROW_INTERRUPTED);

	add_sample(&measurements, TLS_CERTIFICATE_TASK, plan.suites[0], 622615, 0);
	tls_compute_result(&measurements, &result);
	client = &result.rows.items[TLS_CLIENT]->tls.parts.items[0].parts;
	server = &result.rows.items[TLS_SERVER]->tls.parts.items[0].parts;
	assert_int_equal(client->authentication, 4413164);
	assert_int_equal(client->forward_secrecy, 90231688);
	assert_int_equal(client->sum, 96622472);
	assert_int_equal(lround(client->unexplained_share * 96730901), 108429);
	assert_int_equal(server->authentication, 317087210);
	tls_series_list_free(&measurements.series);
}

static void cheapest_suite_reports_ties(void **state)
{
	auto_result result = { .tls = value_new(&tls_summary_type) };
	const double costs_ns[] = { 1000, 1020, 1500 };
	auto_string_map options = {};
	struct tls_plan plan;
	struct tls_measurements measurements = { &plan };
	const struct tls_cheapest_suite *cheapest;

	string_map_set(&options, "key-exchange", "PSK,RSA,RSA-PSK");
	assert_int_equal(tls_plan_parse(&options, &plan), 0);
	measurements.series = tls_series_list_new(&plan);
	for (size_t i = 0; i < 2 * ARRAY_SIZE(costs_ns); i++)
		add_sample(&measurements, TLS_HANDSHAKE_TASK, plan.suites[i / 2], costs_ns[i / 2],
			   1);
	tls_compute_result(&measurements, &result);
	cheapest = &result.tls->cheapest.items[0];
	assert_string_equal(cheapest->key_exchange, "PSK");
	assert_int_equal(cheapest->tied.count, 1);
	assert_string_equal(cheapest->tied.items[0], "RSA (TLS 1.2)");
	tls_series_list_free(&measurements.series);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(fit_finds_a_line),
		cmocka_unit_test(nonlinear_costs_give_a_large_error_and_no_negative_coefficient),
		cmocka_unit_test(fit_needs_costs_at_two_sizes),
		cmocka_unit_test(failed_cipher_does_not_affect_other_fits),
		cmocka_unit_test(two_points_have_an_error_only_if_a_coefficient_is_clamped),
		cmocka_unit_test(break_even_matches_the_papers_example),
		cmocka_unit_test(break_even_is_the_first_size_to_reach_the_cost),
		cmocka_unit_test(flight_check_detects_every_mismatch),
		cmocka_unit_test(flight_check_detects_a_rejected_ticket),
		cmocka_unit_test(cheapest_suite_reports_ties),
		cmocka_unit_test(parts_match_the_papers_example),
	};

	return cmocka_run_group_tests_name("tls", tests, nullptr, nullptr);
}
