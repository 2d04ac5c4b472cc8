// SPDX-License-Identifier: GPL-2.0-or-later
#include "net/metrics.h"

#include <inttypes.h>

#include "measure/latency.h"
#include "measure/machine_time.h"
#include "measure/metrics.h"

/* Below this share, asynchronous completions have incidental causes, such as ksoftirqd. */
constexpr double MIN_ASYNC_SHARE = 0.1;

/* Whether other threads, or a device, processed the packets while the sessions slept. */
static bool is_asynchronous(const struct run_result *result)
{
	return COUNTER(result->counters, ASYNC_OPS) >
	       MIN_ASYNC_SHARE * COUNTER(result->counters, OPS);
}

/* Transport mode can be asynchronous with any driver: see select_cpu_scope(). */
static bool is_offloaded(const struct measurement *m, const struct run_result *result)
{
	const struct driver *driver = &m->target->driver;
	bool uses_threads = strstr(driver->name, "pcrypt(") || strstr(driver->name, "cryptd(");

	return is_asynchronous(result) && driver->async &&
	       (!m->cell.net.transport || driver->hardware || uses_threads);
}

bool net_has_machine_scope(const struct measurement *m)
{
	return m->row->net && streq(m->row->net->cpu_scope, "machine");
}

/* Discards the iterations so far, but keeps their packet counts. */
static void restart_measurement(struct measurement *m)
{
	struct row_net *net = m->row->net;

	m->row->net = nullptr;
	measurement_restart(m);
	m->row->net = net;
}

/*
 * After a driver's callback, the rest of the stack runs in the driver's thread or interrupt. With
 * netfilter built in, transport mode ends in a kworker. The sessions' CPU time would omit that
 * work, so the machine's is used: for every run, so that background work cancels in a difference,
 * and for every iteration, so that a median has one scope.
 */
static void select_cpu_scope(struct measurement *m, const struct net_iteration *iteration)
{
	bool needs_machine = is_asynchronous(&iteration->protected.result) ||
			     is_asynchronous(&iteration->baseline.null_result) ||
			     is_asynchronous(&iteration->plain.result);

	if (net_has_machine_scope(m))
		return;
	if (needs_machine && m->row->timing.iterations) {
		restart_measurement(m);
		diagnostic_set(&m->row->workflow.adjustments, "cpu-scope",
			       "restarted with cpu_scope machine: other threads processed packets");
	}
	m->row->net = m->row->net ?: value_new(&row_net_type);
	string_assign(&m->row->net->cpu_scope, needs_machine ? "machine" : "sessions");
}

double net_get_cpu_ns(const struct measurement *m, const struct run_result *result)
{
	return net_has_machine_scope(m) ?
		       machine_time_compute(result, metrics_get_window_ns(m, result)).system_ns :
		       metrics_get_session_ns(result);
}

/* A loss is detected late, possibly after the window, so the window gets its share of the run's. */
static void prorate_losses(uint64_t *counters)
{
	double delivered = COUNTER(counters, RUN_OPS), lost = COUNTER(counters, SENT) - delivered;

	counters[MACBENCH_A_COUNTERS_QUEUE_FULL_COUNT] =
		llround(COUNTER(counters, OPS) ? lost * COUNTER(counters, OPS) / delivered : lost);
}

static void add_common_metrics(struct measurement *m, struct run_result *result, double cpu_ns)
{
	prorate_losses(result->counters);
	if (!is_offloaded(m, result))
		result->counters[MACBENCH_A_COUNTERS_ASYNC_OPS] = 0;
	/* The sessions' cycle counters miss the work of other threads. */
	if (net_has_machine_scope(m))
		result->counters[MACBENCH_A_COUNTERS_PMU_SESSIONS] = 0;
	metrics_add_iteration(m, result, cpu_ns);
}

static void add_costs(struct measurement *m, const struct net_iteration *iteration, double cpu_ns)
{
	const struct run_result *plain = &iteration->plain.result;
	const struct baseline *baseline = &iteration->baseline;
	double plain_ns = net_get_cpu_ns(m, plain), added_ns = cpu_ns - plain_ns;
	double crypto_ns = COUNTER(baseline->null_result.counters, OPS) ?
				   cpu_ns - net_get_cpu_ns(m, &baseline->null_result) :
				   baseline->encrypt_ns + baseline->decrypt_ns;
	double bytes = m->cell.sizes.mean_bytes;
	struct result_row *row = m->row;

	row_add_sample(row, METRIC_ADDED_CPU_NS, added_ns);
	row_add_sample(row, METRIC_CRYPTO_NS, crypto_ns);
	row_add_sample(row, METRIC_PROTOCOL_NS, added_ns - crypto_ns);
	row_add_sample(row, METRIC_CRYPTO_SHARE, crypto_ns / added_ns);
	row_add_sample(row, METRIC_PROTOCOL_SHARE, 1 - crypto_ns / added_ns);
	row_add_sample(row, METRIC_CORE_OPS_PER_S, NS_PER_S / cpu_ns);
	row_add_sample(row, METRIC_CORE_BYTES_PER_S, bytes * NS_PER_S / cpu_ns);
	row_add_sample(row, METRIC_PLAIN_CPU_NS, plain_ns);
	row_add_sample(row, METRIC_PLAIN_BYTES_PER_S,
		       bytes * metrics_get_work(plain->counters) * NS_PER_S /
			       metrics_get_window_ns(m, plain));
}

static double get_queued_share(const struct run_result *result)
{
	return COUNTER(result->counters, QUEUED_OPS) / COUNTER(result->counters, OPS);
}

/* A packet's latency includes the wait for a CPU before sending, unless the packet was queued. */
static bool are_latencies_comparable(const struct measurement *m,
				     const struct net_iteration *iteration)
{
	bool shares_cpus =
		m->sessions > (uint32_t)measurement_get_cpu_count(m) || m->cell.state.background;

	return !shares_cpus || fabs(get_queued_share(&iteration->protected.result) -
				    get_queued_share(&iteration->plain.result)) <= MIN_ASYNC_SHARE;
}

static void add_latencies(struct measurement *m, const struct net_iteration *iteration)
{
	auto_latency protected = {};
	auto_latency plain = {};

	latency_add_run(&protected, &iteration->protected.result);
	latency_add_run(&plain, &iteration->plain.result);
	row_add_sample(m->row, METRIC_LATENCY_NS, protected.mean_ns);
	row_add_sample(m->row, METRIC_JITTER_NS, protected.jitter_ns);
	row_add_sample(m->row, METRIC_PLAIN_LATENCY_NS, plain.mean_ns);
	row_add_sample(m->row, METRIC_PLAIN_JITTER_NS, plain.jitter_ns);
	row_add_sample(m->row, METRIC_ADDED_LATENCY_NS,
		       are_latencies_comparable(m, iteration) ? protected.mean_ns - plain.mean_ns :
								NAN);
}

static void add_packet_counts(struct result_row *row, const struct traffic *traffic)
{
	uint64_t sent = traffic->result.counters[MACBENCH_A_COUNTERS_SENT];
	uint64_t delivered = traffic->result.counters[MACBENCH_A_COUNTERS_RUN_OPS];
	double lost = fmax((double)(sent - delivered) - (double)traffic->rejected_count, 0);
	struct row_net *net = row->net;

	net->sent += sent;
	net->delivered += delivered;
	net->lost += (uint64_t)lost;
	net->rejected += traffic->rejected_count;
	array_for_each(counter, &traffic->proof)
		*named_number_get(&net->proof, counter->name) += counter->value;
	row_add_sample(row, METRIC_LOST_SHARE, lost / (double)sent);
	row_add_sample(row, METRIC_REJECTED_SHARE, (double)traffic->rejected_count / (double)sent);
}

static void report_losses(struct measurement *m)
{
	const struct row_net *net = m->row->net;
	/* The receiver infers the wrong high half of a late packet's sequence number. */
	bool may_reject_late = m->cell.esn && m->cell.net.shared_sa && m->sessions > 1;

	if (net->rejected)
		diagnostic_set(&m->row->workflow.problems, "rejected",
			       "the receiver rejected packets (%" PRIu64 " of %" PRIu64
			       "): they were %scorrupted in transit, or the driver is faulty",
			       net->rejected, net->sent,
			       may_reject_late ? "reordered by more than replay-window, or " : "");
	if (net->lost)
		diagnostic_set(&m->row->workflow.problems, "lost",
			       "packets were lost (%" PRIu64 " of %" PRIu64
			       "); their cost is charged to the delivered packets",
			       net->lost, net->sent);
}

void net_metrics_add_iteration(struct measurement *m, struct net_iteration *iteration)
{
	double cpu_ns;

	select_cpu_scope(m, iteration);
	cpu_ns = net_get_cpu_ns(m, &iteration->protected.result);
	add_common_metrics(m, &iteration->protected.result, cpu_ns);
	add_costs(m, iteration, cpu_ns);
	add_latencies(m, iteration);
	add_packet_counts(m->row, &iteration->protected);
	report_losses(m);
	if (iteration->protected.late_count)
		diagnostic_set(
			&m->row->workflow.problems, "reordered",
			"packets were reordered by more than replay-window %u, and dropped; "
			"each occupies its session's depth for %d ms, which lowers the throughput",
			m->cell.net.replay_window, MACBENCH_PACKET_TIMEOUT_MS);
}
