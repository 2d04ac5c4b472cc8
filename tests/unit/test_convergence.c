// SPDX-License-Identifier: GPL-2.0-or-later
/* The window checks, the stopping rule and the capacity search. */
#include "measure/capacity.h"
#include "measure/convergence.h"
#include "unit.h"

struct sample {
	double cpu_ns, wall_ns, ramp;
};

/* Consecutive iterations of one cell, recorded on User-Mode Linux. */

/* hmac(sha256) on an overloaded host. */
static const struct sample noisy_cpu[] = {
	{ 4527, 4862, 1.053 }, { 7749, 6888, 2.089 }, { 5605, 5975, 1.115 }, { 4555, 4612, 0.968 },
	{ 4897, 4895, 0.763 }, { 4404, 4740, 1.179 }, { 7067, 6923, 1.794 }, { 8700, 7940, 0.341 },
	{ 8716, 9791, 1.131 }, { 4963, 4487, 0.57 },  { 4586, 4588, 0.781 }, { 5952, 6062, 1.587 },
	{ 4926, 5200, 0.828 }, { 5500, 5372, 0.913 }, { 4593, 4790, 1.512 }, { 4237, 3884, 1.061 },
	{ 3470, 3503, 2.171 }, { 4107, 4098, 0.851 }, { 3160, 3196, 0.902 },
};

/* The test device at a constant speed; the host stalls some iterations. */
static const struct sample steady_offload[] = {
	{ 619041, 1584054, 0.554 }, { 234583, 1503610, 1.479 }, { 3547, 1250317, 1 },
	{ 4362, 1250099, 1.008 },   { 3421, 1246375, 1.007 },	{ 5909615, 5875940, 0.073 },
	{ 284142, 1652013, 1.939 }, { 3649, 1240738, 0.998 },	{ 3276, 1250401, 1.009 },
};

/* The test device, slowing by 10% a second. */
static const struct sample drifting_offload[] = {
	{ 3888, 1291120, 1.003 }, { 4603, 1376289, 0.945 }, { 4590, 1383503, 1.016 },
	{ 4969, 1428980, 0.945 }, { 4272, 1444502, 0.984 }, { 3979, 1474463, 1.011 },
	{ 4204, 1543796, 1.061 }, { 3680, 1581760, 0.985 },
};

static struct cell make_cell(double precision)
{
	return (struct cell){ .depth = 1, .precision = precision, .budget_ns = 150 * NS_PER_MS };
}

static int create_row(void **state)
{
	struct result_row *row = value_new(&result_row_type);

	row->latency = value_new(&row_latency_type);
	*state = row;
	return 0;
}

static int free_row(void **state)
{
	value_delete(&result_row_type, *state);
	return 0;
}

/* Adds iterations with a window of 10 ms to @row until the stopping rule acts. */
static struct decision replay(const struct cell *cell, struct result_row *row,
			      const struct sample *samples, size_t count, unsigned int restarts)
{
	struct convergence_state state = { .restarts = restarts };
	struct decision decision = {};

	row->timing.window_end_ns = 10 * NS_PER_MS;
	for (size_t i = 0; i < count && !decision.action; i++) {
		row_add_sample(row, METRIC_CPU_NS, samples[i].cpu_ns);
		row_add_sample(row, METRIC_WALL_NS, samples[i].wall_ns);
		row_add_sample(row, METRIC_RAMP, samples[i].ramp);
		row->timing.iterations++;
		row->latency->timed_calls += 50;
		state.elapsed_ns += 10 * NS_PER_MS;
		decision = convergence_check(cell, &state, row);
	}
	return decision;
}

#define REPLAY(cell, row, samples, restarts) \
	replay(cell, row, samples, ARRAY_SIZE(samples), restarts)

static void assert_only_problem(const struct row_workflow *workflow, const char *code)
{
	assert_int_equal(workflow->problems.count, 1);
	assert_string_equal(workflow->problems.items[0].code, code);
}

/* From nine samples on, the interval excludes the longest stall. cpu_ns never gets precise. */
static void steady_offload_converges_on_wall_time(void **state)
{
	struct cell cell = make_cell(0.35);
	struct result_row *row = *state;

	row->offload = true;
	assert_int_equal(REPLAY(&cell, row, steady_offload, 0).action, ACTION_FINISH);
	assert_int_equal(row->timing.iterations, 9);
	assert_true(row->workflow.converged);
	row->offload = false;
	assert_false(convergence_is_precise(&cell, row));
}

static void noisy_series_stops_at_budget(void **state)
{
	struct cell cell = make_cell(0.001);
	struct result_row *row = *state;

	assert_int_equal(REPLAY(&cell, row, noisy_cpu, 0).action, ACTION_FINISH);
	assert_int_equal(row->timing.iterations, 15);
	assert_only_problem(&row->workflow, "imprecise");
	assert_false(row->workflow.converged);
}

static void fixed_iteration_count_overrides_budget(void **state)
{
	struct cell cell = make_cell(0.001);
	struct result_row *row = *state;

	cell.iterations = 18;
	assert_int_equal(REPLAY(&cell, row, noisy_cpu, 0).action, ACTION_FINISH);
	assert_int_equal(row->timing.iterations, 18);
	assert_int_equal(row->workflow.problems.count, 0);
	assert_false(row->workflow.converged);
}

static void drift_restarts_with_longer_window(void **state)
{
	struct cell cell = make_cell(0.01);
	struct result_row *row = *state;
	struct decision decision;

	row->offload = true;
	cell.budget_ns = 80 * NS_PER_MS;
	decision = REPLAY(&cell, row, drifting_offload, 0);
	assert_int_equal(decision.action, ACTION_RESTART);
	assert_int_equal(decision.window_ns, 20 * NS_PER_MS);
}

static void drift_after_last_restart_is_reported(void **state)
{
	struct cell cell = make_cell(0.01);
	struct result_row *row = *state;

	row->offload = true;
	cell.iterations = 8;
	assert_int_equal(REPLAY(&cell, row, drifting_offload, 2).action, ACTION_FINISH);
	assert_only_problem(&row->workflow, "not-steady");
	assert_non_null(strstr(row->workflow.problems.items[0].text, "wall_ns drifted by"));
}

static void short_window_is_extended_unless_fixed(void **state)
{
	struct iteration_counts counts = { 10 * NS_PER_MS, 1, 1, .ops = 10, .is_first = true };
	struct row_workflow *workflow = &((struct result_row *)*state)->workflow;
	struct cell cell = make_cell(0.01);

	assert_int_equal(window_validate(&cell, &counts, workflow).window_ns, 30 * NS_PER_MS);
	cell.timing.duration_ns = counts.window_ns;
	assert_int_equal(window_validate(&cell, &counts, workflow).action, ACTION_CONTINUE);
	assert_only_problem(workflow, "few-operations");
	counts.ops = 0;
	assert_int_equal(window_validate(&cell, &counts, workflow).status, ROW_TOO_SHORT);
}

static void starvation_reduces_automatic_sessions(void **state)
{
	const struct iteration_counts counts = { 4 * NS_PER_S, 100, 40, .ops = 1000 };
	struct row_workflow *workflow = &((struct result_row *)*state)->workflow;
	struct cell cell = make_cell(0.01);

	cell.automatic_sessions = true;
	assert_int_equal(window_validate(&cell, &counts, workflow).sessions, 20);
	cell.automatic_sessions = false;
	assert_int_equal(window_validate(&cell, &counts, workflow).action, ACTION_CONTINUE);
	assert_only_problem(workflow, "starved");
	window_validate(&cell, &(struct iteration_counts){ 4 * NS_PER_S, 2, 1, .ops = 1000 },
			workflow);
	assert_non_null(strstr(workflow->problems.items[0].text, "; try --sessions 1"));
}

/* A simulated machine meets the budget up to @capacity sessions. One trial in five is wrong. */
static uint32_t search_capacity(uint32_t capacity)
{
	const struct cell cell = { .rate_hz = 100, .p99_budget_ns = 1000 };
	struct capacity_search search = {};
	uint32_t sessions;

	for (int trial = 1; !search.is_complete; trial++) {
		bool passes =
			(capacity_get_trial_sessions(&search, &cell) <= capacity) != !(trial % 5);
		struct bucket bucket = { passes ? 500 : 2000, 1000 };

		capacity_add_trial(&search, &cell,
				   &(struct run_result){ .buckets = &bucket, .bucket_count = 1 });
	}
	sessions = search.result.sessions;
	value_free(&row_capacity_type, &search.result);
	return sessions;
}

static void capacity_is_found_within_two_percent(void **state)
{
	for (uint32_t capacity = 0; capacity <= MACBENCH_MAX_SESSIONS; capacity += 1 + capacity / 9)
		assert_in_range(search_capacity(capacity), capacity - capacity / 50, capacity);
}

#define ROW_TEST(test) cmocka_unit_test_setup_teardown(test, create_row, free_row)

int main(void)
{
	const struct CMUnitTest tests[] = {
		ROW_TEST(steady_offload_converges_on_wall_time),
		ROW_TEST(noisy_series_stops_at_budget),
		ROW_TEST(fixed_iteration_count_overrides_budget),
		ROW_TEST(drift_restarts_with_longer_window),
		ROW_TEST(drift_after_last_restart_is_reported),
		ROW_TEST(short_window_is_extended_unless_fixed),
		ROW_TEST(starvation_reduces_automatic_sessions),
		cmocka_unit_test(capacity_is_found_within_two_percent),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
