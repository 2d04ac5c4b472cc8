#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# compare, advise and the stored rankings on real runs, with the test device as the reference.
# targets: x86
# macvm: --icount
. "$(dirname "$0")/lib.sh"

DEVICE=hmac-sha256-testdev
TIMING="--duration 6ms --iterations 2"

load_device() {
	require_icount
	require_testdev "$@"
}

# set_device_parameter NAME VALUE
set_device_parameter() {
	echo "$2" >"/sys/module/macbench_testdev/parameters/$1"
}

# measure_device STATUS FILE
measure_device() {
	assert_exit_status "$1" macctl run $DEVICE --size 64 --duration 20ms --iterations 6 --json "$2"
}

compare_detects_device_regressions() {
	load_device latency_us=1000
	measure_device 0 old.json
	measure_device 0 same.json
	assert_exit_status 0 macctl compare old.json same.json --metric wall_ns
	assert_stdout_matches 'no significant change'
	assert_exit_status 0 macctl compare old.json same.json

	set_device_parameter latency_us 1060
	measure_device 0 latency.json
	assert_exit_status 1 macctl compare old.json latency.json --json -
	assert_document '.changes[0] | .verdict == "slower" and .metric == "wall_ns" and
		(.change_percent.median | within(5; 7))'

	# The same wall time as before, of which half is now CPU time.
	set_device_parameter latency_us 500
	set_device_parameter submit_us 500
	measure_device 0 cpu.json
	assert_exit_status 1 macctl compare old.json cpu.json --json -
	assert_document '.changes[0] | .verdict == "slower" and .metric == "cpu_ns"'

	set_device_parameter corrupt_every 3
	measure_device 1 wrong.json
	assert_exit_status 1 macctl compare old.json wrong.json --ktap
	assert_stdout_matches "^not ok 1 $DEVICE"
}

compare_reads_net_rows() {
	require_icount
	assert_exit_status 0 macctl net udp 'hmac(sha256)' --size 1K $TIMING --json old.json
	assert_json 'all(.ranking | .cpu_metric == "added_cpu_ns" and .rank == 1)' old.json
	jq '.results[].metrics.added_cpu_ns[] *= 2' old.json >new.json
	assert_exit_status 0 macctl compare old.json old.json
	assert_exit_status 1 macctl compare old.json new.json --json -
	assert_document '.changes | length == 1 and .[0].metric == "added_cpu_ns"'
}

run_prints_a_commit_table() {
	require_icount
	assert_exit_status 0 macctl run 'hmac(sha256)' 'cmac(aes)' --size 64,1K $TIMING --format commit
	assert_stdout_matches '^Linux [0-9]'
	assert_stdout_matches '^cmac\(aes\) tag, '
	[ "$(grep -cE '^ +(64 B|1 KiB) +[0-9.]+ .* [0-9.]+$' out)" = 4 ] ||
		fail "expected 4 rows: $(cat out)"
	! grep -E '.{73}' out || fail "a line exceeds 72 columns"
	assert_rejected 2 'need stdout' macctl run 'cmac(aes)' --format commit --json -
}

# The device takes 300 us at every size, so the crossover is the size that takes software 300 us.
advise_finds_the_crossover() {
	load_device latency_us=300
	run_measurement 'hmac(sha256-generic)' $DEVICE --size 1K,8K $TIMING
	assert_json 'map(select(.driver == "'$DEVICE'").ranking.rank) == [2, 1]'
	expected=$(jq '[.results[] | select(.offload | not).metrics.wall_ns.median] |
		1024 + (300000 - .[0]) / (.[1] - .[0]) * 7168' out)
	assert_exit_status 0 macctl advise 'hmac(sha256-generic)' $DEVICE --drivers default --depth 1 \
		--size 256,2K,8K $TIMING --json -
	assert_document '.advice.scenarios[0].crossovers | length == 1 and (.[0] |
		.below == "hmac(sha256-generic)" and .above == "'$DEVICE'" and
		(.size_bytes.median / '"$expected"' | within(0.9; 1.2)))'
	assert_document '.advice.scenarios[0].rankings | all(.entries |
		any(.best_software == "hmac(sha256-generic)" and .relative_to_software > 0))'
	assert_document '.advice | .hardware_advice == false and .priorities == []'
}

advise_queues_accelerators_and_measures_keying() {
	load_device latency_us=100
	assert_exit_status 0 macctl advise 'hmac(sha256)' --size 64,1K --rekey-every 10 --duration 3ms \
		--iterations 1 --json -
	assert_json 'any(.operation == "key")'
	assert_document '.advice.scenarios | map(.name) == ["tag", "tag depth=16"] and all(.choices |
		any(.default) and any(.driver == "'$DEVICE'") and all(.excluded == null))'
}

advise_applies_the_requirements() {
	require_icount
	assert_exit_status 0 macctl advise --protocol ktls --security-bits 256 --drivers default \
		--size 64,1K --duration 2ms --iterations 1 --json -
	assert_document '.advice.scenarios[0].choices | any(.algorithm == "gcm(aes)") and
		all(.security_bits == 256 and .excluded == null)'
	assert_rejected 2 'no such algorithm' macctl advise 'hmac(sha265)'
}

advise_uses_the_request_flags_of_the_protocol() {
	require_icount
	assert_exit_status 0 macctl advise 'hmac(sha256)' --protocol ah --drivers default \
		--size 64,1K --rekey-every 10 --duration 2ms --iterations 1 --json -
	assert_json 'map(select(.operation == "tag")) | all(.may_backlog == false)'
	assert_document '.advice.scenarios[0].choices | all(.excluded == null)'
	assert_exit_status 0 macctl advise 'gcm(aes)' --protocol ktls --drivers default \
		--context softirq --size 64,1K --duration 2ms --iterations 1 --json -
	assert_json 'all(.may_backlog)'
}

run_cases compare_detects_device_regressions compare_reads_net_rows advise_finds_the_crossover \
	advise_queues_accelerators_and_measures_keying advise_applies_the_requirements \
	advise_uses_the_request_flags_of_the_protocol run_prints_a_commit_table
