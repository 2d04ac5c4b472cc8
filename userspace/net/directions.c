// SPDX-License-Identifier: GPL-2.0-or-later
#include "net/directions.h"

#include <limits.h>

/* Each endpoint is timed in two intervals, which include one reading of the clock each. */
constexpr int CLOCK_READINGS = 2;

static const struct direction_metrics {
	enum metric cpu, plain, crypto, protocol, cores;
} metrics[ENDPOINT_COUNT] = {
	{ METRIC_TX_CPU_NS, METRIC_TX_PLAIN_NS, METRIC_TX_CRYPTO_NS, METRIC_TX_PROTOCOL_NS,
	  METRIC_TX_CORES },
	{ METRIC_RX_CPU_NS, METRIC_RX_PLAIN_NS, METRIC_RX_CRYPTO_NS, METRIC_RX_PROTOCOL_NS,
	  METRIC_RX_CORES },
};

/* Returns the CPU time that @endpoint needs for one packet, or NaN. */
static double get_endpoint_ns(const struct measurement *m, const struct run_result *result,
			      enum endpoint endpoint)
{
	double packet_count = COUNTER(result->counters, TIMED_PACKETS);
	double tx_ns = COUNTER(result->counters, TX_NS) / packet_count;
	double rx_ns = COUNTER(result->counters, RX_NS) / packet_count;

	/* The threads and interrupts of an offloading driver work for both endpoints. */
	if (!packet_count || m->row->offload || result->scheduler_clock)
		return NAN;
	/* With any other driver, only the receiver's work continues in another thread. */
	if (net_has_machine_scope(m))
		rx_ns = net_get_cpu_ns(m, result) - tx_ns;
	return (endpoint == ENDPOINT_SENDER ? tx_ns : rx_ns) -
	       CLOCK_READINGS * result->timer_overhead_ns;
}

/* Returns the CPU time of @endpoint for one protected packet. */
static double add_endpoint_costs(struct measurement *m, const struct net_iteration *iteration,
				 enum endpoint endpoint)
{
	const struct baseline *baseline = &iteration->baseline;
	double cpu_ns = get_endpoint_ns(m, &iteration->protected.result, endpoint);
	double plain_ns = get_endpoint_ns(m, &iteration->plain.result, endpoint);
	double crypto_ns =
		endpoint == ENDPOINT_SENDER ? baseline->encrypt_ns : baseline->decrypt_ns;

	if (COUNTER(baseline->null_result.counters, OPS))
		crypto_ns = cpu_ns - get_endpoint_ns(m, &baseline->null_result, endpoint);
	row_add_sample(m->row, metrics[endpoint].cpu, cpu_ns);
	row_add_sample(m->row, metrics[endpoint].plain, plain_ns);
	row_add_sample(m->row, metrics[endpoint].crypto, crypto_ns);
	row_add_sample(m->row, metrics[endpoint].protocol, cpu_ns - plain_ns - crypto_ns);
	return cpu_ns;
}

/* These metrics are differences of measurements, so noise can make their medians negative. */
static void check_cost_components(struct result_row *row)
{
	static const enum metric components[] = {
		METRIC_TX_CRYPTO_NS,   METRIC_TX_PROTOCOL_NS, METRIC_RX_CRYPTO_NS,
		METRIC_RX_PROTOCOL_NS, METRIC_CRYPTO_NS,      METRIC_PROTOCOL_NS,
	};

	for (size_t i = 0; i < ARRAY_SIZE(components); i++) {
		const struct number_list *samples = row_get_samples(row, components[i]);

		if (stats_estimate(samples->items, samples->count).median <= 0) {
			diagnostic_set(&row->workflow.problems, "within-noise",
				       "%s is not above 0, so the crypto and protocol shares are "
				       "meaningless",
				       metric_defs[components[i]].name);
			return;
		}
	}
	diagnostic_remove(&row->workflow.problems, "within-noise");
}

void directions_add_iteration(struct measurement *m, const struct net_iteration *iteration)
{
	const struct traffic *traffic = &iteration->protected;
	const uint64_t *counters = traffic->result.counters;
	double wire_bytes = traffic->wire_bytes /
			    (COUNTER(counters, SENT) - COUNTER(counters, SEND_QUEUE_FULL));
	double line_ops_per_s = (m->cell.net.line_bits_per_s ?: NAN) / CHAR_BIT / wire_bytes;
	double max_ns = NAN, total_ns = 0;

	for_each_endpoint(endpoint) {
		double cpu_ns = add_endpoint_costs(m, iteration, endpoint);

		row_add_sample(m->row, metrics[endpoint].cores, line_ops_per_s * cpu_ns / NS_PER_S);
		max_ns = fmax(max_ns, cpu_ns);
		total_ns += cpu_ns;
	}
	row_add_sample(m->row, METRIC_TX_RX_CPU_NS, total_ns);
	row_add_sample(m->row, METRIC_WIRE_BYTES, wire_bytes);
	row_add_sample(m->row, METRIC_LINE_OPS_PER_S, line_ops_per_s);
	row_add_sample(m->row, METRIC_CORE_WIRE_BYTES_PER_S, wire_bytes * NS_PER_S / max_ns);
	check_cost_components(m->row);
}
