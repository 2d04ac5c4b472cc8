#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Paced load and the capacity search, against a simulated device and queueing theory.
# targets: x86
# macvm: --icount
# shellcheck source=net_lib.sh
. "$(dirname "$0")/net_lib.sh"

run_paced() {
	run_measurement hmac-sha256-testdev --size 16 --iterations 1 "$@"
}

# In jq: the number of a row's operations with a latency from $low to $high microseconds.
JQ_COUNT_LATENCIES='def count_latencies($low; $high): .latency.histogram | [.ns, .count] | transpose |
	map(select(.[0] >= $low * 1000 and .[0] < $high * 1000)[1]) | add // 0;'

# The first request takes 100 ms. About 110 arrive before the backlog drains, so their latencies
# are uniformly distributed from 100 ms down to 0.
test_stall_delays_all_pending_arrivals() {
	require_testdev latency_us=100 slow_ms=1 slow_factor=1000
	run_paced --rate 1000 --window 0:200ms
	assert_json "$JQ_COUNT_LATENCIES"'.[0] | [range(2000; 92000; 10000) as $us | count_latencies($us; $us + 10000)] |
		all(within(10; 13))'
	assert_json '.[0] | (.latency.max_ns | within(100e6; 101e6)) and (m("ops_per_s") | within(990; 1010))'
}

# At half load an M/D/1 queue is idle for half of its arrivals, and waits half a service on average.
test_poisson_arrivals_match_md1_queue() {
	require_testdev lanes=1 latency_us=2000
	run_paced --rate 250 --arrivals fixed,poisson --duration 5s
	assert_json '.[0] | (m("ops_per_s") | within(249; 251)) and .latency.p99_ns < 2.2e6'
	assert_json '.[1] | (m("ops_per_s") | within(205; 295)) and (.latency.mean_ns | within(2.5e6; 4.2e6))'
	assert_json "$JQ_COUNT_LATENCIES"'.[1] | count_latencies(0; 2100) / count_latencies(0; 1e9) | within(0.36; 0.66)'
}

# The device serves 1,000 of the 4,000 that arrive each second.
test_full_queue_drops_requests() {
	require_testdev lanes=1 latency_us=1000 queue_len=4
	run_paced --rate 4000 --depth 32 --duration 200ms
	assert_json '.[0] | (m("dropped_share") | within(0.73; 0.77)) and .latency.max_ns < 8e6'
}

# Each packet needs the device twice, so it can process at most 500 of these 1,000 a second.
# Lost packets must not delay the others.
test_full_queue_drops_ipsec_packets() {
	require_testdev lanes=1 latency_us=1000 queue_len=2
	run_net ah hmac-sha256-testdev --raise-priority --size 64 --rate 1000 \
		--arrivals poisson --duration 250ms --iterations 1
	assert_json '.[0] | .offload and .net.cpu_scope == "machine" and m("added_cpu_ns") > 0'
	assert_json '.[0] | m("dropped_share") > 0.25 and m("ops_per_s") <= 520 and .latency.max_ns < 10e6'
	assert_json '.[0].net | .sent == .delivered + .lost and .rejected == 0'
}

# Two lanes of 1 ms serve 2,000 a second: ten sessions at 190 each, and not eleven.
test_capacity_matches_device() {
	require_testdev lanes=2 latency_us=1000
	run_paced --rate 190 --p99-budget 2ms,500us --duration 60ms
	assert_json '.[0] | .capacity.sessions == 10 and .sessions == 10 and .capacity.limited_by == "latency"'
	assert_json '.[1] | .capacity.sessions == 0 and .workflow.problems[0].code == "over-budget"'
	assert_rejected 2 'needs a rate' macctl run 'hmac(sha256)' --p99-budget 1ms
}

# A packet takes the device 2 ms, so one at a time makes 500 a second.
test_explicit_depth_overrides_auto() {
	require_testdev lanes=4 latency_us=1000
	printf '[explicit]\ndepth = 1\n[default]\n' >job
	run_net ah hmac-sha256-testdev --job job --raise-priority --size 64 --rate 1000 \
		--duration 50ms --iterations 1
	assert_json '.[0] | .depth == 1 and m("ops_per_s") < 520'
	assert_json '.[1] | .depth > 2 and .conditions.depth == "auto" and m("ops_per_s") > 950'
}

# Only the fifth packet of the first trial is corrupted.
test_rejection_during_search_is_reported() {
	require_testwire corrupt_every=1000 packet_count=995
	set -- macctl net udp 'hmac(md5)' --rate 2000 --p99-budget 1us --duration 4ms --iterations 1
	assert_exit_status 1 "$@" --json first
	assert_stderr_matches 'rejected packets'
	assert_json '.[0] | .net.rejected == 0 and any(.workflow.problems[]; .code == "rejected")' first
	assert_exit_status 1 "$@" --resume first
}

# This case is not in net.sh, because an --icount guest skips idle time.
test_undeliverable_volume_fails() {
	require_testwire corrupt_every=1
	for protocol in udp ah; do
		assert_exit_status 1 timeout 8 macctl net $protocol 'hmac(md5)' --size 200 --volume 1000
		assert_stderr_matches 'lost'
	done
}

sessions_that_share_threads_keep_their_rate() {
	run_measurement 'hmac(sha256)' --size 64 --cpus 0 --sessions 1000 --rate 4 --duration 1s --iterations 1
	assert_json '.[0] | .threads == 128 and (m("ops_per_s") | within(2000; 4400))'
}

run_cases sessions_that_share_threads_keep_their_rate \
	test_stall_delays_all_pending_arrivals test_poisson_arrivals_match_md1_queue \
	test_full_queue_drops_requests test_full_queue_drops_ipsec_packets \
	test_capacity_matches_device test_explicit_depth_overrides_auto \
	test_rejection_during_search_is_reported test_undeliverable_volume_fails
