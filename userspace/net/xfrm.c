// SPDX-License-Identifier: GPL-2.0-or-later
#include "net/xfrm.h"

#include <errno.h>
#include <inttypes.h>

#include "net/traffic.h"

/*
 * A row without these conditions has one SA and no replay window, as do all the rows of releases
 * that had neither option.
 */
int xfrm_validate_cell(struct cell *cell)
{
	bool has_several_sessions = cell->sessions > 1 || cell->automatic_sessions ||
				    cell->session_per_cpu || cell->p99_budget_ns;

	if (cell->esn && !cell->net.replay_window)
		return error_set(-EINVAL, "esn needs a replay-window above 0");
	if (cell->net.replay_window)
		string_map_setf(&cell->row_conditions, "replay_window", "%u",
				cell->net.replay_window);
	if (has_several_sessions && (cell->net.replay_window || !cell->net.shared_sa))
		string_map_set(&cell->row_conditions, "sa",
			       cell->net.shared_sa ? "shared" : "per-session");
	return 0;
}

static uint32_t get_sa_count(const struct traffic *traffic)
{
	return traffic->sockets.has_distinct_addresses ? traffic->sockets.count : 1;
}

int xfrm_setup(struct traffic *traffic, const struct xfrm_suite *suite)
{
	struct socket_pairs *sockets = &traffic->sockets;
	int err = sa_add_all(traffic->cell, suite, get_sa_count(traffic));

	if (!err && traffic->cell->net.udp_encap)
		err = socket_pairs_open_decapsulation(sockets);
	/* The module reads the driver from the SA in the sender's cached route. */
	for (uint32_t i = 0; i < sockets->count && !err; i++) {
		if (socket_pairs_connect(sockets, i, sockets->fds[i][ENDPOINT_RECEIVER]))
			err = error_set(-EINVAL, "cannot connect a socket under the SA: %m");
	}
	return err;
}

int xfrm_teardown(struct traffic *traffic)
{
	return sa_remove_all();
}

int xfrm_check_suite(const struct cell *cell, const struct xfrm_suite *suite)
{
	int err = sa_add_all(cell, suite, 1);

	return sa_remove_all() ?: err;
}

/*
 * xfrm drops a packet for any error of the crypto API, and counts it without the error code. A full
 * queue is an ordinary loss and any other error is a driver fault, so the driver runs alone under
 * the same load, where its error codes are visible.
 */
static int check_driver_errors(const struct traffic *traffic)
{
	const uint64_t *counters = traffic->result.counters;
	double queue_full_count = COUNTER(counters, SEND_QUEUE_FULL);
	double explained_count =
		queue_full_count + (double)(traffic->rejected_count + traffic->late_count);
	uint64_t out_errors =
		traffic_get_increase(traffic, ENDPOINT_SENDER, "XfrmOutStateProtoError");
	uint64_t in_errors =
		traffic_get_increase(traffic, ENDPOINT_RECEIVER, "XfrmInStateProtoError");
	struct run_result result;
	int err;

	if (COUNTER(counters, SENT) - COUNTER(counters, RUN_OPS) <= explained_count)
		return 0;
	err = traffic_run_driver(traffic, traffic->request, 0, &result);
	queue_full_count += COUNTER(result.counters, QUEUE_FULL_COUNT);
	run_result_free(&result);
	if (err)
		return error_context(err, "packets were lost, and the driver fails when run alone");
	if (!queue_full_count && (double)(out_errors + in_errors) > explained_count)
		return error_set(
			MACBENCH_STATUS_ERROR,
			"driver %s returned errors without a full queue: XfrmOutStateProtoError "
			"rose by %" PRIu64 " and XfrmInStateProtoError by %" PRIu64,
			traffic->target->driver.name, out_errors, in_errors);
	return 0;
}

int xfrm_read_counters(struct traffic *traffic, int run_status)
{
	uint64_t delivered = traffic->result.counters[MACBENCH_A_COUNTERS_RUN_OPS];
	struct sa_counters out = {}, in = {};
	int err = run_status;

	err = err   ?:
		      sa_read_all(ENDPOINT_SENDER, traffic->cell, get_sa_count(traffic),
				  &traffic->sa, &out);
	err = err   ?:
		      sa_read_all(ENDPOINT_RECEIVER, traffic->cell, get_sa_count(traffic),
				  &traffic->sa, &in);
	if (err)
		return err;
	if (out.packets < delivered || in.packets < delivered)
		return error_set(MACBENCH_STATUS_ERROR,
				 "%" PRIu64 " packets were delivered, but the SAs counted %" PRIu64
				 " outbound and %" PRIu64 " inbound",
				 delivered, out.packets, in.packets);
	traffic->rejected_count = in.integrity_failures;
	traffic->late_count = in.late_packets;
	*named_number_get(&traffic->proof, "sa_out_packets") = (double)out.packets;
	*named_number_get(&traffic->proof, "sa_in_packets") = (double)in.packets;
	*named_number_get(&traffic->proof, "sa_integrity_failures") = (double)in.integrity_failures;
	*named_number_get(&traffic->proof, "sa_replay_drops") = (double)in.late_packets;
	return check_driver_errors(traffic);
}

int xfrm_run_baseline(const struct traffic *protected, int (*setup)(struct traffic *traffic),
		      struct baseline *baseline)
{
	const struct protocol_ops null_protocol = { .setup = setup,
						    .read_counters = xfrm_read_counters,
						    .teardown = xfrm_teardown };
	struct traffic traffic =
		traffic_create(protected->cell, protected->target, &protected->request, SOCK_DGRAM);
	int err = traffic_run(&traffic, &null_protocol, nullptr);

	baseline->null_result = traffic_take_result(&traffic);
	traffic_free(&traffic);
	/* xfrm rejects the SA in a kernel without CONFIG_CRYPTO_NULL; the split is then unknown. */
	return err == -EINVAL ? 0 : err;
}
