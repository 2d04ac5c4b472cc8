// SPDX-License-Identifier: GPL-2.0-only
/* KUnit tests of the engine. macbench exports no symbols, so its sources are compiled in here. */
#include <kunit/test.h>
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/prandom.h>

#include "core/clock.c"
#include "engine/accounting.c"
#include "engine/histogram.c"
#include "engine/queue.c"
#include "engine/session.c"

#define MAX_SESSIONS 3
#define DEPTH 2

/* A worker's state, with an operation whose behaviour the test sets. */
struct fixture {
	struct mb_job job;
	struct mb_params params;
	struct mb_workload workload;
	struct mb_accounting accounting;
	struct mb_queue queue;
	struct mb_message message;
	struct mb_session *sessions[MAX_SESSIONS];
	struct mb_request requests[MAX_SESSIONS][DEPTH];
	int call_result;
	u32 call_counts[MAX_SESSIONS];
	u32 verify_count, verify_delay_ms;
};

#define EXPECT_COUNTER(test, fixture, name, expected) \
	KUNIT_EXPECT_EQ(test, MB_COUNTER(&(fixture)->accounting, name), (u64)(expected))

static struct fixture *get_fixture(struct mb_request *request)
{
	return container_of(request->context->workload, struct fixture, workload);
}

static void arm_mock(struct mb_request *request, const struct mb_message *message)
{
}

static int call_mock(struct mb_request *request, const struct mb_message *message)
{
	get_fixture(request)->call_counts[request->context->index]++;
	return get_fixture(request)->call_result;
}

static int check_mock(struct mb_request *request, const struct mb_message *message, int result)
{
	return result;
}

static int verify_mock(struct mb_request *request, const struct mb_message *message)
{
	struct fixture *fixture = get_fixture(request);

	fixture->verify_count++;
	if (fixture->verify_delay_ms)
		msleep(fixture->verify_delay_ms);
	return 0;
}

static const struct mb_operation mock_operation = {
	.arm = arm_mock,
	.call = call_mock,
	.check = check_mock,
	.verify_output = verify_mock,
};

static int create_fixture(struct kunit *test)
{
	struct fixture *fixture = kunit_kzalloc(test, sizeof(*fixture), GFP_KERNEL);

	if (!fixture)
		return -ENOMEM;
	fixture->params.depth = DEPTH;
	fixture->params.duration_ns = 3200LL * NSEC_PER_SEC;
	fixture->params.window_end_ns = fixture->params.duration_ns;
	fixture->workload.job = &fixture->job;
	fixture->workload.params = &fixture->params;
	fixture->workload.operation = &mock_operation;
	fixture->message.next = &fixture->message;
	test->priv = fixture;
	return 0;
}

static void destroy_fixture(struct kunit *test)
{
	struct fixture *fixture = test->priv;
	int i;

	for (i = 0; fixture && i < MAX_SESSIONS; i++)
		mb_session_free(fixture->sessions[i]);
}

static int init_clock(struct kunit_suite *suite)
{
	mb_clock_init();
	return 0;
}

static void test_histogram_error_is_bounded(struct kunit *test)
{
	struct mb_histogram *histogram = kunit_kzalloc(test, sizeof(*histogram), GFP_KERNEL);
	struct rnd_state random;
	int i;

	KUNIT_ASSERT_NOT_NULL(test, histogram);
	prandom_seed_state(&random, 1);
	for (i = 0; i < 36 * 16; i++) {
		u64 ns = ((u64)prandom_u32_state(&random) << 4) >> (i % 36);

		memset(histogram, 0, sizeof(*histogram));
		mb_histogram_add(histogram, ns, 1);
		KUNIT_EXPECT_LE(test, (u64)abs((s64)(mb_histogram_get_p99_ns(histogram) - ns)),
				ns >> 7);
	}
	mb_histogram_add(histogram, U64_MAX, 1);
	KUNIT_EXPECT_EQ(test, histogram->count[MB_HISTOGRAM_BUCKETS - 1], 1ULL);
}

static void test_p99_excludes_one_percent(struct kunit *test)
{
	struct mb_histogram *parts = kunit_kcalloc(test, 2, sizeof(*parts), GFP_KERNEL);

	KUNIT_ASSERT_NOT_NULL(test, parts);
	mb_histogram_add(&parts[0], 10, 990);
	mb_histogram_add(&parts[0], 100, 10);
	KUNIT_EXPECT_EQ(test, mb_histogram_get_p99_ns(&parts[0]), 10ULL);
	mb_histogram_add(&parts[1], 100, 1);
	mb_histogram_merge(&parts[0], &parts[1]);
	KUNIT_EXPECT_EQ(test, mb_histogram_get_count(&parts[0]), 1001ULL);
	KUNIT_EXPECT_EQ(test, mb_histogram_get_p99_ns(&parts[0]), 100ULL);
}

/* Starts the accounting in the future, so that the test alone sets its time. */
static u64 start_accounting(struct fixture *fixture)
{
	u64 start_ns = mb_now() + 1000LL * NSEC_PER_SEC;

	fixture->params.window_start_ns = 800;
	fixture->params.window_end_ns = 2400;
	fixture->params.duration_ns = 3200;
	mb_accounting_open(&fixture->accounting, &fixture->params);
	mb_accounting_close(&fixture->accounting);
	fixture->accounting.cycle_counter = NULL;
	mb_accounting_start(&fixture->accounting, start_ns);
	fixture->accounting.now_ns = start_ns;
	mb_accounting_skip_wait(&fixture->accounting);
	return start_ns;
}

static void test_straddling_operations_count_pro_rata(struct kunit *test)
{
	struct fixture *fixture = test->priv;
	struct mb_accounting *accounting = &fixture->accounting;
	int i;

	/* Operations of 512 ns each, in a window of 1,600 ns and slices of 100 ns. */
	start_accounting(fixture);
	while (accounting->phase != MB_PHASE_ENDED) {
		accounting->now_ns += 512;
		mb_accounting_advance(accounting, 1);
	}
	EXPECT_COUNTER(test, fixture, WORK, 1600 * MACBENCH_WORK_PER_OP / 512);
	EXPECT_COUNTER(test, fixture, OPS, 3);
	EXPECT_COUNTER(test, fixture, RUN_OPS, 7);
	EXPECT_COUNTER(test, fixture, END_NS, 2400);
	for (i = 0; i < MACBENCH_SLICES; i++)
		KUNIT_EXPECT_EQ(test, accounting->stats.slices[i],
				100ULL * MACBENCH_WORK_PER_OP / 512);
}

static void test_only_the_window_is_counted(struct kunit *test)
{
	struct fixture *fixture = test->priv;
	struct mb_accounting *accounting = &fixture->accounting;
	u64 start_ns = start_accounting(fixture);

	mb_accounting_count(accounting, BATCH_NS, 1);
	accounting->now_ns = start_ns + 800;
	mb_accounting_skip_wait(accounting);
	mb_accounting_count(accounting, BATCH_NS, 10);
	accounting->now_ns = start_ns + 1000;
	mb_accounting_advance(accounting, 5);
	mb_accounting_finish(accounting);
	mb_accounting_count(accounting, BATCH_NS, 100);
	EXPECT_COUNTER(test, fixture, BATCH_NS, 10);
	EXPECT_COUNTER(test, fixture, WORK, 5 * MACBENCH_WORK_PER_OP);
	EXPECT_COUNTER(test, fixture, END_NS, 1000);
}

static struct fixture *start_sessions(struct kunit *test, u32 session_count)
{
	struct fixture *fixture = test->priv;
	u32 i, slot;

	fixture->params.sessions = session_count;
	fixture->accounting.params = &fixture->params;
	fixture->accounting.slice_ns = fixture->params.duration_ns;
	mb_queue_init(&fixture->queue, &fixture->workload, &fixture->accounting);
	mb_accounting_start(&fixture->accounting, mb_now());
	for (i = 0; i < session_count; i++) {
		struct mb_session *session =
			mb_session_create(&fixture->workload, i, &fixture->accounting);

		KUNIT_ASSERT_NOT_NULL(test, session);
		fixture->sessions[i] = session;
		session->context.cursor = &fixture->message;
		for (slot = 0; slot < DEPTH; slot++)
			mb_context_add_request(&session->context, &fixture->requests[i][slot]);
		mb_queue_add_session(&fixture->queue, session);
		mb_queue_start_session(&fixture->queue, session);
	}
	return fixture;
}

/* Returns the number of operations that finished. */
static u32 run_steps(struct kunit *test, u32 step_count)
{
	struct fixture *fixture = test->priv;
	u32 total = 0;

	while (step_count--) {
		u32 ops = 0;

		KUNIT_EXPECT_EQ(test, mb_queue_step(&fixture->queue, &ops), 0);
		mb_accounting_advance(&fixture->accounting, ops);
		total += ops;
	}
	return total;
}

static void test_depth_limits_requests_in_flight(struct kunit *test)
{
	struct fixture *fixture = start_sessions(test, 1);

	fixture->call_result = -EINPROGRESS;
	KUNIT_EXPECT_EQ(test, run_steps(test, 10), 0U);
	KUNIT_ASSERT_EQ(test, fixture->call_counts[0], (u32)DEPTH);
	mb_request_complete(&fixture->requests[0][1], 0);
	KUNIT_EXPECT_EQ(test, run_steps(test, 10), 1U);
	KUNIT_ASSERT_EQ(test, fixture->call_counts[0], DEPTH + 1U);
	mb_request_complete(&fixture->requests[0][0], -EIO);
	mb_request_complete(&fixture->requests[0][1], 0);
	KUNIT_EXPECT_EQ(test, mb_queue_drain(&fixture->queue), -EIO);
}

static void test_full_queue_drops_the_request(struct kunit *test)
{
	static const int results[] = { -ENOSPC, -EAGAIN, -EBUSY };
	struct fixture *fixture = start_sessions(test, 1);
	u32 ops = 0;
	int i;

	for (i = 0; i < ARRAY_SIZE(results); i++) {
		fixture->call_result = results[i];
		KUNIT_EXPECT_EQ(test, mb_queue_submit(&fixture->queue, fixture->sessions[0], &ops),
				0);
	}
	EXPECT_COUNTER(test, fixture, QUEUE_FULL_COUNT, ARRAY_SIZE(results));
	KUNIT_EXPECT_EQ(test, fixture->queue.in_flight_count, 0U);
	KUNIT_EXPECT_EQ(test, ops, 0U);
}

static void test_backlogged_request_is_in_flight(struct kunit *test)
{
	struct fixture *fixture = start_sessions(test, 1);

	fixture->params.crypto.may_backlog = true;
	fixture->call_result = -EBUSY;
	run_steps(test, 10);
	KUNIT_EXPECT_EQ(test, fixture->queue.in_flight_count, (u32)DEPTH);
	EXPECT_COUNTER(test, fixture, QUEUE_FULL_COUNT, 0);
}

static void test_sessions_run_round_robin(struct kunit *test)
{
	struct fixture *fixture = start_sessions(test, MAX_SESSIONS);
	int i;

	KUNIT_EXPECT_EQ(test, run_steps(test, 10 * MAX_SESSIONS), 10U * MAX_SESSIONS);
	for (i = 0; i < MAX_SESSIONS; i++)
		KUNIT_EXPECT_EQ(test, fixture->call_counts[i], 10U);
}

static void test_op_limit_is_shared_exactly(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	fixture->params.op_limit = 7;
	start_sessions(test, MAX_SESSIONS);
	KUNIT_EXPECT_EQ(test, run_steps(test, 20), 7U);
	KUNIT_EXPECT_EQ(test, fixture->call_counts[0], 3U);
	KUNIT_EXPECT_EQ(test, fixture->call_counts[2], 2U);
}

static void test_paced_sessions_wait_for_their_arrivals(struct kunit *test)
{
	struct fixture *fixture = test->priv;

	/* The first arrivals are at 0, 100 and 200 s. */
	fixture->params.interval_ns = 300LL * NSEC_PER_SEC;
	start_sessions(test, MAX_SESSIONS);
	KUNIT_EXPECT_EQ(test, run_steps(test, 10), 1U);
	KUNIT_EXPECT_PTR_EQ(test, mb_queue_get_next_session(&fixture->queue), fixture->sessions[1]);
	mb_queue_count_overdue(&fixture->queue);
	EXPECT_COUNTER(test, fixture, OVERDUE, 9 + 10 + 10);
}

static void test_a_stall_does_not_suspend_verification(struct kunit *test)
{
	struct fixture *fixture = start_sessions(test, 1);
	int i;

	fixture->verify_delay_ms = 200;
	run_steps(test, 1);
	fixture->verify_delay_ms = 0;
	for (i = 0; i < 100 && fixture->verify_count < 3; i++) {
		run_steps(test, VERIFY_PERIOD);
		msleep(20);
	}
	KUNIT_EXPECT_GE(test, fixture->verify_count, 3U);
}

static struct kunit_case engine_cases[] = { KUNIT_CASE(test_histogram_error_is_bounded),
					    KUNIT_CASE(test_p99_excludes_one_percent),
					    KUNIT_CASE(test_straddling_operations_count_pro_rata),
					    KUNIT_CASE(test_only_the_window_is_counted),
					    KUNIT_CASE(test_depth_limits_requests_in_flight),
					    KUNIT_CASE(test_full_queue_drops_the_request),
					    KUNIT_CASE(test_backlogged_request_is_in_flight),
					    KUNIT_CASE(test_sessions_run_round_robin),
					    KUNIT_CASE(test_op_limit_is_shared_exactly),
					    KUNIT_CASE(test_paced_sessions_wait_for_their_arrivals),
					    KUNIT_CASE(test_a_stall_does_not_suspend_verification),
					    {} };

static struct kunit_suite engine_suite = {
	.name = "macbench_engine",
	.suite_init = init_clock,
	.init = create_fixture,
	.exit = destroy_fixture,
	.test_cases = engine_cases,
};

kunit_test_suite(engine_suite);
MODULE_DESCRIPTION("KUnit tests of macbench's engine");
MODULE_LICENSE("GPL");
