#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# A run belongs to its socket, and what was measured is never lost.
# targets: x86 uml
. "$(dirname "$0")/lib.sh"

MAC='hmac(sha256)'

start_background_run() {
	macctl run "$@" >background.out 2>background.err &
	pid=$!
	at_exit "kill -9 $pid 2>/dev/null"
	wait_until sessions_exist
}

two_cpus_halve_the_apparent_cost() {
	require_cpus 2
	run_measurement "$MAC" --sessions 10 --cpus 0-1 --duration 400ms --iterations 5
	assert_json '.[0] | m("cpu_ns") / m("wall_ns") | within(1.7; 2.3)'
	assert_json '.[0] | m("apparent_task_ns") / m("wall_ns") | within(0.75; 1.15)'
	assert_json '.[0].per_session.ops_per_s | length == 10'
}

killing_the_owner_ends_the_run() {
	start_background_run "$MAC" --sessions 20 --duration 1h
	kill -9 $pid
	wait_until no_sessions
	run_measurement "$MAC" --volume 8K --iterations 1
}

a_second_run_is_refused_but_a_query_is_not() {
	start_background_run "$MAC" --rate 10 --duration 1h
	assert_rejected 4 'another program is measuring' macctl run "$MAC" $QUICK
	assert_exit_status 0 macctl list "$MAC"
}

# Whether the long cell, with two sessions, is running; the short one before it is then finished.
is_second_cell_running() {
	grep -qs '^macbench/1$' /proc/[0-9]*/comm
}

an_interrupt_keeps_finished_cells_and_can_be_resumed() {
	printf 'algorithm = %s\n[short]\nvolume = 8K\n[long]\nsessions = 2\nrate = 10\nduration = 3s\n' "$MAC" >job
	start_background_run --job job --iterations 1 --json result
	wait_until is_second_cell_running
	kill -INT $pid
	kill -INT $pid 2>/dev/null || true # as timeout(1) does
	code=0
	wait $pid || code=$?
	[ $code = 130 ] || fail "exit status $code"
	assert_json 'map(.status) == ["ok", "interrupted"] and .[1].metrics == null' result
	saved_cpu_ns=$(jq -c '.results[0].metrics.cpu_ns' result)

	assert_rejected 2 'not a cell of this command' macctl run 'hmac(md5)' --resume result --json result
	assert_exit_status 0 macctl run --job job --iterations 1 --resume result --json result
	assert_json "map(.status) == [\"ok\", \"ok\"] and .[0].metrics.cpu_ns == $saved_cpu_ns" result
}

COMPLETED=/sys/module/macbench_testdev/parameters/completed

has_completed_count() {
	[ "$(cat $COMPLETED)" -ge "$1" ]
}

# Each submission holds the second CPU for 20 ms, so one more call by each worker would delay the stop.
stopped_workers_make_no_further_calls() {
	require_cpus 2
	run_measurement "$MAC" --volume 8K --iterations 1
	jq -e '.environment.preemption | test("none|voluntary")' out >/dev/null ||
		skip "this kernel preempts sessions within their calls"
	require_testdev latency_us=1 submit_us=20000
	start_background_run hmac-sha256-testdev --size 64 --sessions 60 --cpus 1 --duration 1h --iterations 1
	wait_until has_completed_count 80
	kill -INT $pid
	read -r before <$COMPLETED
	wait $pid || true
	wait_until no_sessions
	read -r after <$COMPLETED
	[ $((after - before)) -le 30 ] || fail "$((after - before)) more requests"
}

a_full_disk_leaves_the_earlier_result() {
	mkdir disk
	mount -t tmpfs -o size=16k tmpfs disk || skip "cannot mount a tmpfs"
	at_exit "umount $PWD/disk"
	echo earlier >disk/result
	cat /dev/zero >disk/filler 2>/dev/null || true
	assert_exit_status 1 macctl run "$MAC" --volume 8K --iterations 1 --json disk/result
	assert_stderr_matches 'No space left'
	[ "$(cat disk/result) $(find disk -type f | wc -l)" = "earlier 2" ] || fail "$(ls -l disk)"
	assert_json '.[0].status == "ok"'
}

run_cases two_cpus_halve_the_apparent_cost killing_the_owner_ends_the_run \
	a_second_run_is_refused_but_a_query_is_not an_interrupt_keeps_finished_cells_and_can_be_resumed \
	stopped_workers_make_no_further_calls a_full_disk_leaves_the_earlier_result
