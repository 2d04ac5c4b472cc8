#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# The figures against tcrypt and a bare loop, and against each other, counted in instructions.
# targets: x86 x86-latest
# on-demand: x86-latest
# macvm: --icount
. "$(dirname "$0")/lib.sh"

TIMED="--duration 50ms --iterations 3"

# What tcrypt takes for one digest of 2 KiB. It always fails to load, by design.
measure_tcrypt_ns() {
	dmesg -c >/dev/null
	# It averages eight calls, so a timer tick among them adds 2%. Take its best.
	for _ in 1 2 3 4; do
		modprobe tcrypt mode=300 alg="$1" sec=0 klen=16 2>/dev/null || true
	done
	dmesg | grep '2048 byte blocks, *2048 bytes per update' | grep -o '[0-9]* cycles/operation' |
		sort -n | head -n 1 | cut -d ' ' -f 1
}

cpu_ns_matches_tcrypt_and_repeats() {
	require_icount
	assert_exit_status 0 macctl list 'cmac(aes)' --json -
	assert_json 'all(.driver | length > 0)'
	drivers=$(jq -r '.results[] | select(.api != "lib").driver' out)
	for driver in $drivers; do
		run_measurement "$driver" $TIMED
		first=$(jq '.results[0].metrics.cpu_ns.median' out)
		run_measurement "$driver" $TIMED
		assert_json ".[0] | m(\"cpu_ns\") / $first | within(0.995; 1.005)"
		peer=$(measure_tcrypt_ns "$driver")
		[ -n "$peer" ] || skip "tcrypt gave no figure"
		assert_json ".[0] | m(\"cpu_ns\") / $peer | within(0.98; 1.02)"
	done
}

task_mode_agrees_with_a_bare_loop() {
	require_icount
	require_module macbench_testloop
	at_exit "rmmod macbench_testloop"
	loop=/sys/module/macbench_testloop/parameters/measure
	for size in 16 2048; do
		echo "cmac(aes) $size 50" >$loop
		run_measurement 'cmac(aes)' --size $size $TIMED
		assert_json ".[0] | [m(\"absolute_task_ns\"), .latency.p50_ns] | all(. * 1000 / $(cat $loop) | within(0.97; 1.02))"
	done
}

core_cycles_add_nothing_to_a_bare_loop() {
	require_icount
	require_module macbench_testloop
	at_exit "rmmod macbench_testloop"
	loop=/sys/module/macbench_testloop/parameters/measure
	echo "cbc(aes) 16 0 skcipher 16 0 0 1 1" >$loop
	run_measurement 'cbc(aes)' --size 16 --in-place
	assert_json ".[0] | m(\"core_cycles\") - $(cat $loop) / 1000 | within(-8; 8)"
}

a_mix_costs_the_mean_of_its_sizes() {
	require_icount
	# One call in about 128 is timed, and the window must hold many rounds of the 12 messages.
	run_measurement 'hmac(sha256)' --size 64,576,1500,imix --duration 300ms --iterations 1
	for metric in cpu_ns absolute_task_ns; do
		assert_json "map(m(\"$metric\")) | .[3] * 12 / (7 * .[0] + 4 * .[1] + .[2]) | within(0.9; 1.1)"
	done
}

waiting_is_apparent_but_not_absolute() {
	require_icount
	run_measurement 'hmac(sha256)' --sessions 1,20 --duration 400ms --iterations 1
	assert_json '(.[1] | m("cpu_ns")) / (.[0] | m("cpu_ns")) | within(0.99; 1.03)'
	assert_json 'all(m("cpu_ns") as $cpu | [m("absolute_task_cycles"), m("apparent_task_cycles"), m("wall_ns")]
		| all(. / $cpu | within(0.97; 1.03)))'
	# Latency is not divided: on average a call waits for the 19 other sessions.
	assert_json '.[1] | .latency.mean_ns / m("cpu_ns") | within(16; 24)'
	assert_json '.[1] | (.latency.p50_ns / m("cpu_ns") | within(0.97; 1.03)) and m("fairness") > 0.95'
}

a_task_that_wakes_does_not_make_long_calls_cheaper() {
	require_icount
	run_measurement 'hmac(sha256)' --size 256K --duration 200ms --iterations 1
	call=$(jq '.results[0].metrics.absolute_task_ns.median' out)
	while :; do usleep 30000; done &
	at_exit "kill $!"
	run_measurement 'hmac(sha256)' --size 256K --duration 200ms --iterations 6
	assert_json ".[0].samples.cpu_ns | all(. / $call | within(0.998; 1.01))"
}

no_simd_takes_the_portable_path() {
	require_icount
	run_measurement 'hmac(sha256)' --no-simd=no,yes $TIMED
	assert_json 'map(m("cpu_ns")) | .[1] > 1.3 * .[0]'
}

the_workflow_converges_and_lengthens_a_short_window() {
	require_icount
	run_measurement 'hmac(sha256)' --size 64,256K
	assert_json 'all(.workflow | .automatic and .converged)'
	# A cell with core cycles has a window of 4 ms, after a warm-up of a quarter of that.
	assert_json '.[0].timing.duration_ns == 5e6'
	assert_json '.[1].workflow.adjustments[0].code == "few-operations"'
}

starved_sessions_are_reported() {
	require_icount
	run_measurement 'hmac(sha256)' --sessions 100 --duration 50ms --iterations 1
	assert_json '.[0] | .sessions == 100 and .timing.duration_ns == 5e7 and .workflow.problems[0].code == "starved"'
}

a_window_shorter_than_a_call_gives_no_figure() {
	require_icount
	assert_exit_status 1 macctl run 'hmac(md5)' --size 2M --duration 1ms --iterations 1 --json -
	assert_json '.[0] | .status == "too-short" and .metrics == null'
}

# One pass over this mix takes so long that a probed run of the usual length has too few batches.
a_slow_mix_has_core_cycles() {
	run_measurement 'hmac(sha512-generic)' --size imix
	assert_json '.[0] | m("core_cycles") / m("cpu_ns") | within(0.98; 1.02)'
}

run_cases a_slow_mix_has_core_cycles \
	cpu_ns_matches_tcrypt_and_repeats task_mode_agrees_with_a_bare_loop \
	core_cycles_add_nothing_to_a_bare_loop \
	a_mix_costs_the_mean_of_its_sizes waiting_is_apparent_but_not_absolute \
	a_task_that_wakes_does_not_make_long_calls_cheaper no_simd_takes_the_portable_path \
	the_workflow_converges_and_lengthens_a_short_window starved_sessions_are_reported \
	a_window_shorter_than_a_call_gives_no_figure
