#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# macctl net: the traffic is protected, faults are counted, and no state is left behind.
# targets: x86 uml debug
# on-demand: x86 debug
# shellcheck source=net_lib.sh
. "$(dirname "$0")/net_lib.sh"

# Delivers exactly 20 packets of 1,000 bytes in each cell.
TWENTY_PACKETS="--size 1000 --volume 20000 --iterations 1"

send_packets() {
	run_net "$@" $TWENTY_PACKETS
}

has_link_count() {
	[ "$(cat $TESTWIRE/link_count)" = "$1" ]
}

test_udp_tag_sizes() {
	send_packets udp 'hmac(sha1)' 'hmac(sha512)' --tag-size 12,64 --widen packetization,salting --rekey-every 3
	assert_json 'map([.tag_bytes, .conditions.widen]) | sort ==
		[[12, null], [12, null], [64, null], [64, "packetization"], [64, "salting"]]'
	assert_json 'all(.net | .sent == 20 and .delivered == 20 and .rejected == 0)'
}

test_sa_counters_match_packets() {
	assert_exit_status 0 macctl run --protocol ah,esp sha256 --mode tunnel,transport --size 1000 \
		--volume 20000 --iterations 1 --json -
	assert_json 'length == 4 and all(.tag_bytes == 16 and
		(.metrics.added_cpu_ns != null or .net.cpu_scope == "machine") and
		.net.proof == {sa_out_packets: 20, sa_in_packets: 20, sa_integrity_failures: 0,
			sa_replay_drops: 0})'
	assert_json '.[0].algorithm == "hmac(sha256)" and .[0].driver == .[0].default_driver'
	assert_json '.[3] | .algorithm == "authenc(hmac(sha256),cbc(aes))" and
		.net.transform == "echainiv(\(.driver))"'
}

test_sas_are_read_back() {
	send_packets esp 'gcm(aes)'
	assert_json '.[0] | .conditions == {protocol: "esp", replay_window: "128", volume: "20000"} and .net.sa ==
		{count: 1, ip_version: 4, replay_window: 128, transport: false, esn: false, udp_encap: false}'
	send_packets esp 'gcm(aes)' sha256 --ip-version 4,6 --esn --udp-encap --replay-window 4096
	assert_json 'map(.net.sa.ip_version) == [4, 6, 4, 6] and
		all(.net | .delivered == 20 and (.sa | .esn and .udp_encap and .replay_window == 4096))'
	assert_json '.[2].algorithm == "authencesn(hmac(sha256),cbc(aes))"'
	send_packets ah sha256 --ip-version 6 --replay-window 0,32
	assert_json 'map([.net.sa.replay_window, .conditions.replay_window]) == [[0, null], [32, "32"]]'
}

test_each_session_has_an_sa() {
	send_packets esp 'gcm(aes)' --sessions 4 --ip-version 4,6
	assert_json 'length == 2 and all(.conditions.sa == "per-session" and .net.sa.count == 4 and
		.net.proof.sa_in_packets >= 20)'
	send_packets esp 'gcm(aes)' --sessions 4 --sa shared
	assert_json '.[0] | .conditions.sa == "shared" and .net.sa.count == 1'
}

# A payload of 1,000 bytes has 8 of UDP, 20 of IPv4 and 38 of Ethernet. ESP adds 8, an IV of 8, a
# trailer of 4 and a tag of 16, and the tunnel a second IP header. ARP and ND add a few frames.
test_line_rate_counts_wire_bytes() {
	run_net esp 'gcm(aes)' --ip-version 4,6 --udp-encap=no,yes --line-rate 10Gbit --size 1000 \
		--volume 1000000 --iterations 1
	assert_json '[map(m("wire_bytes")), [1122, 1130, 1162, 1170]] | transpose | all(.[0] - .[1] | within(0; 3))'
	assert_json 'all(m("line_ops_per_s") * m("wire_bytes") * 8 / 10e9 | within(0.999; 1.001))'
	assert_json 'all(m("tx_cores") / m("tx_cpu_ns") * 1e9 / m("line_ops_per_s") | within(0.999; 1.001))'
	assert_json 'all(m("rx_cores") / m("rx_cpu_ns") * 1e9 / m("line_ops_per_s") | within(0.999; 1.001))'
}

test_line_rate_summary() {
	assert_exit_status 0 macctl net esp 'gcm(aes)' 'ccm(aes)' --line-rate 10Tbit $TWENTY_PACKETS
	assert_stdout_matches '^Cheapest: .*cm\(aes\).* needs [0-9.]+ cores to send and [0-9.]+ to receive'
	assert_stdout_matches '^Warning: in 2 of 2 rows, one SA cannot carry'
	assert_stdout_matches "not the NIC's driver, forwarding"
}

test_pcrypt() {
	has_module pcrypt || skip "this kernel has no pcrypt module"
	assert_rejected 2 'raise-priority' macctl net esp 'gcm(aes)' --pcrypt
	send_packets esp 'gcm(aes)' --pcrypt=yes,no --raise-priority --line-rate 1Gbit
	assert_json 'map(.net.transform | test("pcrypt")) == [true, false]'
	assert_json '.[0] | .offload and .net.delivered == 20 and .metrics.tx_cores == null'
}

# The receiver compares the first record with the sender's buffer.
test_sendfile_and_no_pad() {
	run_net ktls 'gcm(aes)' --sendfile --no-pad --ip-version 6 --size 16K --volume 160K --iterations 1
	assert_json 'map(.conditions | [.tls_version, .no_pad, .sendfile]) ==
		[["1.2", null, "yes"], ["1.3", "yes", "yes"]] and all(.net.delivered == 10)'
}

test_tls_statistics_match_connections() {
	send_packets ktls aes-256-gcm --sessions 2
	assert_json 'map(.conditions.tls_version) == ["1.2", "1.3"]'
	assert_json 'all(.algorithm == "gcm(aes)" and .key_bytes == 32 and .driver == .default_driver and
		.net.proof == {tls_tx_sockets: 2, tls_rx_sockets: 2, tls_decrypt_errors: 0})'
}

test_default_tls_versions() {
	send_packets ktls 'gcm(aes)' 'gcm(aria)' --optional
	assert_json 'map(select(.algorithm == "gcm(aes)").conditions.tls_version) == ["1.2", "1.3"]'
	has_module aria_generic || has_module aria || return 0
	assert_json 'map(select(.algorithm == "gcm(aria)").conditions.tls_version) == ["1.2"]'
	assert_rejected 2 'only in TLS 1.2' macctl net ktls 'gcm(aria)' --tls-version 1.3
}

test_corrupted_packets_are_rejected() {
	require_testwire corrupt_every=15
	for protocol in udp ah esp; do
		echo 0 >$TESTWIRE/packet_count
		assert_exit_status 1 macctl net $protocol 'hmac(sha256)' $TWENTY_PACKETS --json -
		assert_json '.[0].net | [.sent, .delivered, .rejected, .lost] == [21, 20, 1, 0]'
		assert_json '.[0].workflow.problems | any(.code == "rejected")'
	done
	echo 0 >$TESTWIRE/packet_count
	assert_exit_status 1 macctl net ktls 'gcm(aes)' --tls-version 1.3 --volume 28000 --json -
	assert_stderr_matches 'rejected record 15.*TlsDecryptError rose by 1$'
	assert_json '.[0] | .status == "wrong-output" and .metrics == null'
}

test_dropped_packets_are_lost() {
	require_testwire drop_every=18
	send_packets udp 'hmac(sha256)'
	assert_json '.[0].net | [.sent, .delivered, .rejected, .lost] == [21, 20, 0, 1]'
}

# The 5th packet arrives 40 packets late.
test_late_packets_are_dropped() {
	require_testwire
	echo 5 >$TESTWIRE/held_packet
	for window_and_drops in 32:1 64:0 0:0; do
		echo 0 >$TESTWIRE/packet_count
		run_net esp 'gcm(aes)' --replay-window "${window_and_drops%:*}" --depth 2 --size 1000 \
			--volume 60000 --iterations 1
		assert_json ".[0] | .net.proof.sa_replay_drops == ${window_and_drops#*:} and
			(.workflow.problems | map(select(.code == \"reordered\")) | length) == ${window_and_drops#*:}"
	done
}

# The record arrives after its call has returned, when TCP retransmits it.
test_dropped_record_completes_later() {
	require_testwire drop_every=18
	send_packets ktls 'gcm(aes)' --tls-version 1.3
	assert_json '.[0].net | [.sent, .delivered, .lost] == [20, 20, 0]'
	[ "$(cat $TESTWIRE/packet_count)" -gt 40 ] || fail "TCP retransmitted no segment"
}

test_raise_priority_selects_driver() {
	require_testdev latency_us=100
	assert_rejected 2 'would select.*--raise-priority' macctl net ah hmac-sha256-testdev
	send_packets ah hmac-sha256-testdev 'hmac(sha256)' --raise-priority
	assert_json '.[0].driver == "hmac-sha256-testdev" and .[1].driver == .[1].default_driver'
	# Each packet is tagged and verified there.
	[ "$(cat /sys/module/macbench_testdev/parameters/completed)" -ge 40 ] || fail "the device completed fewer than 40 requests"
	send_packets ah 'hmac(sha256)'
	assert_json '.[0].driver != "hmac-sha256-testdev"'
}

test_sigkill_removes_topology() {
	require_testwire
	before=$(cat /proc/net/route && ls /sys/class/net)
	macctl net esp 'gcm(aes)' --rate 10 --duration 100s >/dev/null &
	wait_until sessions_exist
	wait_until has_link_count 1
	[ "$(cat /proc/net/route && ls /sys/class/net)" = "$before" ] || fail "the host's network changed"
	kill -KILL $!
	wait_until no_sessions
	wait_until has_link_count 0
}

# With depth 1 the receiver makes each second request, so only inbound packets fail.
test_driver_errors_fail_the_cell() {
	require_testdev latency_us=10 fail_every=50
	for depth in 1 8; do
		assert_exit_status 1 macctl net ah hmac-sha256-testdev --raise-priority --depth $depth \
			--size 1000 --volume 40000 --iterations 1 --json -
		assert_json '.[0] | .status == "error" and .metrics == null and (.error | test("driver"))'
	done
}

# On Linux 7.3 the default driver of hmac(sm3) is an ahash.
test_udp_selects_an_shash() {
	has_module sm3 || has_module sm3_generic || skip "this kernel has no SM3 module"
	send_packets udp 'hmac(sm3)'
	assert_json '.[0] | .api == "shash" and .net.delivered == 20'
}

# With over 128 sessions on a CPU they share threads, and 1,200 sockets exceed the usual limit.
# The module may make one more call, which it times before the run.
test_sessions_share_threads() {
	# shellcheck disable=SC3045
	ulimit -Sn 1024
	run_net ktls 'gcm(aes)' --tls-version 1.3 --sessions 600 --cpus 0 --size 100 --volume 120000 --iterations 1
	assert_json '.[0].net | (.delivered | within(1200; 1203)) and .proof.tls_rx_sockets == 600'
}

test_help_lists_accepted_options() {
	assert_exit_status 0 macctl net --help
	assert_stdout_matches '--size .*1400'
	assert_stdout_matches '--tls-version'
	! grep -E -- '--(op|api|segments|in-place|context) ' out || fail "the help lists a rejected option"
}

test_invalid_requests_are_rejected() {
	assert_rejected 2 'udp, ah, esp' macctl net 'hmac(sha256)'
	assert_rejected 2 'xfrm rejects.*hmac\(sha256\)' macctl net ah 'cmac(twofish)'
	assert_rejected 2 'esn needs a replay-window' macctl net esp 'gcm(aes)' --esn --replay-window 0
	assert_rejected 2 'udp-encap does not apply to ah' macctl net ah sha256 --udp-encap
	assert_rejected 2 'line-rate does not apply to udp' macctl net udp sha256 --line-rate 1Gbit
	assert_rejected 2 'ip-version needs a protocol' macctl run 'hmac(sha256)' --ip-version 6
	assert_rejected 2 'kTLS accepts gcm' macctl net ktls 'gcm(aes)' --key-size 24
	assert_rejected 2 'needs a keyed MAC' macctl net udp 'gcm(aes)'
	assert_rejected 2 'from 4 to 16384 bytes' macctl net ktls 'gcm(aes)' --size 17K
	assert_rejected 2 'depth does not apply to ktls' macctl net ktls 'gcm(aes)' --depth 2
	assert_rejected 2 'rekey-every needs a protocol' macctl run 'hmac(sha256)' --rekey-every 2
}

run_cases test_udp_tag_sizes test_sa_counters_match_packets test_tls_statistics_match_connections \
	test_sas_are_read_back test_each_session_has_an_sa test_line_rate_counts_wire_bytes \
	test_line_rate_summary test_pcrypt test_sendfile_and_no_pad test_late_packets_are_dropped \
	test_default_tls_versions test_corrupted_packets_are_rejected \
	test_dropped_packets_are_lost \
	test_dropped_record_completes_later test_raise_priority_selects_driver \
	test_sigkill_removes_topology test_driver_errors_fail_the_cell test_udp_selects_an_shash \
	test_sessions_share_threads test_help_lists_accepted_options \
	test_invalid_requests_are_rejected
