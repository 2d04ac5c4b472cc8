#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# The added cost of a protocol matches the prediction of `macctl run`, and the paper's findings.
# targets: x86 x86-latest
# macvm: --icount
# shellcheck source=net_lib.sh
. "$(dirname "$0")/net_lib.sh"

SHORT_RUN="--duration 4ms --iterations 1"

# assert_predicted METRIC RUN_ARGUMENTS NET_ARGUMENTS: within 25% of the sum of the two endpoints' calls.
assert_predicted() {
	require_icount
	run_measurement $2 --size 1400 $SHORT_RUN
	predicted_ns=$(jq '[.results[].metrics.absolute_task_ns.median] | add' out)
	run_net $3 --size 1400 $SHORT_RUN
	assert_json "all(m(\"$1\") / $predicted_ns | within(0.75; 1.25))"
	# Here both count the instructions of a protected packet at its two endpoints.
	assert_json 'all(m("core_cycles") / m("cpu_ns") | within(0.9; 1.02))'
	assert_json 'all(m("protocol_ns") > 0 and .net.cpu_scope == "sessions")'
	assert_json 'all((m("tx_cpu_ns") + m("rx_cpu_ns")) / m("cpu_ns") | within(0.95; 1))'
	assert_json 'all((m("tx_crypto_ns") + m("rx_crypto_ns")) / m("crypto_ns") | within(0.97; 1.03))'
	assert_json 'all(m("tx_crypto_ns") / m("rx_crypto_ns") | within(0.7; 1.4))'
}

# measure_directions ARGUMENT...: sets tx_ns and rx_ns.
measure_directions() {
	run_net "$@" --duration 12ms --iterations 1
	assert_json 'length == 1'
	tx_ns=$(jq '.results[0].metrics.tx_cpu_ns.median' out)
	rx_ns=$(jq '.results[0].metrics.rx_cpu_ns.median' out)
}

# assert_added_costs TX_NS RX_NS ARGUMENT...: beside the last measure_directions, within 1,000.
assert_added_costs() {
	filter="(m(\"tx_cpu_ns\") - $tx_ns - $1 | fabs < 1000) and (m(\"rx_cpu_ns\") - $rx_ns - $2 | fabs < 1000)"
	shift 2
	run_net "$@" --duration 12ms --iterations 1
	assert_json ".[0] | $filter"
}

test_receive_path_is_charged_to_receiver() {
	require_testwire delay_us=20
	for arguments in 'esp gcm(aes)' 'ktls gcm(aes) --tls-version 1.3'; do
		echo 0 >$TESTWIRE/delay_every
		measure_directions $arguments
		echo 1 >$TESTWIRE/delay_every
		assert_added_costs 0 20000 $arguments
	done
}

test_stalled_packets_are_left_out() {
	require_testwire delay_us=1000
	measure_directions esp 'gcm(aes)'
	echo 50 >$TESTWIRE/delay_every
	assert_added_costs 0 0 esp 'gcm(aes)'
	assert_json '.[0] | m("cpu_ns") > 1.3 * m("tx_rx_cpu_ns")'
}

# Without the option, TLS 1.3 decrypts into a new buffer and copies. sendfile adds a pipe.
test_ktls_options_change_one_direction() {
	run_net ktls 'gcm(aes)' --tls-version 1.3 --size 16K --no-pad=no,yes --sendfile=no,yes $SHORT_RUN
	assert_json 'map(m("tx_cpu_ns")) | (.[2] / .[0] | within(0.98; 1.02)) and (.[1] / .[0] - 1 | fabs > 0.03)'
	assert_json 'map(m("rx_cpu_ns")) | .[2] < 0.9 * .[0]'
}

test_ah_added_cost() {
	assert_predicted added_cpu_ns 'hmac(sha256) --op tag,verify' 'ah hmac(sha256)'
}

test_esp_crypto_cost() {
	assert_predicted crypto_ns 'rfc4106(gcm(aes)) --op encrypt,decrypt --in-place' 'esp gcm(aes)'
}

test_ktls_crypto_cost() {
	assert_predicted crypto_ns 'gcm(aes) --op encrypt,decrypt' 'ktls gcm(aes)'
}

# Four MACs of the whole message, against four of a quarter each.
test_salting_costs_more_than_packetization() {
	run_net udp 'hmac(md5)' --size 8K --tag-size 64 --widen packetization,salting \
		--duration 20ms --iterations 1
	# On one CPU, all of a packet's time is CPU time, even where other tasks woke during it.
	assert_json 'all(m("cpu_ns") / m("latency_ns") | within(0.98; 1.02))'
	assert_json 'map(m("added_cpu_ns")) | .[1] / .[0] | within(3; 4)'
}

test_rekeying_cost_is_proportional_to_rate() {
	run_net udp 'hmac(sha256)' --size 64 --rekey-every never,4,1 --duration 12ms --iterations 1
	for metric in added_cpu_ns added_latency_ns; do
		assert_json "map(m(\"$metric\")) | (.[2] - .[0]) / (.[1] - .[0]) | within(3; 5)"
	done
	assert_json 'map(m("added_cpu_ns")) | .[2] > 1.2 * .[0]'
}

# A paced session is switched twice for each packet, and the probes take 750 instructions a switch.
# A multiple of HZ as the rate would alias with the timer tick.
test_tracing_overhead_cancels() {
	[ -e /sys/kernel/btf/vmlinux ] || skip "this kernel has no BTF"
	printf '[untraced]\n[traced]\ntrace\n' >job
	run_net ah 'hmac(md5)' --size 64 --job job --rate 1730 --duration 20ms \
		--iterations 5
	assert_json 'map(m("added_cpu_ns")) | .[1] - .[0] | within(-700; 700)'
	# The receive path runs in a softirq.
	assert_json '.[1].sched | .window_ns == 90e6 and .breakdown.interrupts_ns < .breakdown.crypto_ns / 20'
}

# assert_offload_cost FILTER ARGUMENT...
assert_offload_cost() {
	filter=$1
	shift
	run_net ah hmac-sha256-testdev --raise-priority --size 64 --iterations 3 "$@"
	assert_json ".[0] | .net.cpu_scope == \"machine\" and ($filter)"
}

test_offload_uses_machine_scope() {
	require_testdev latency_us=100
	assert_offload_cost 'm("added_cpu_ns") | within(50000; 80000)' --duration 10ms
	assert_offload_cost 'm("added_cpu_ns") | within(50000; 80000)' --rate 2000 --duration 20ms
	# Background work between two packets is in both terms of the difference.
	assert_offload_cost 'm("plain_cpu_ns") > 1.5 * m("plain_latency_ns")' --rate 4 --duration 2s
}

# Unprotected packets arrive during the send call, and offloaded packets arrive later.
test_incomparable_latencies_are_not_subtracted() {
	require_testdev latency_us=100
	run_net ah hmac-sha256-testdev --raise-priority --size 64 --sessions 1,2 \
		--duration 12ms --iterations 1
	assert_json 'map(m("added_latency_ns")) | .[0] > 200000 and .[1] == null'
}

run_cases test_ah_added_cost test_esp_crypto_cost test_ktls_crypto_cost \
	test_receive_path_is_charged_to_receiver test_stalled_packets_are_left_out \
	test_ktls_options_change_one_direction \
	test_salting_costs_more_than_packetization test_rekeying_cost_is_proportional_to_rate \
	test_tracing_overhead_cancels test_offload_uses_machine_scope \
	test_incomparable_latencies_are_not_subtracted
