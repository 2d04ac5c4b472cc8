#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# An interrupted or repeated sweep loses no result, and --resume continues every kind of cell.
# targets: uml
. "$(dirname "$0")/lib.sh"

MAC='hmac(sha256)'

# Prints how many runs of the module it has seen. The file "pids" lists their threads.
count_runs() {
	grep -ls '^macbench/0$' /proc/[0-9]*/comm >>pids || true
	sort -u pids | wc -l
}

has_started_runs() {
	[ "$(count_runs)" -ge "$1" ]
}

# interrupt_after RUN_COUNT ARGUMENT...: runs macctl, and signals it during that run of the module.
interrupt_after() {
	run_count=$1
	shift
	: >pids
	macctl "$@" >out 2>err &
	wait_until has_started_runs "$run_count"
	kill -TERM $!
	wait $! && fail "macctl finished before the signal"
	assert_stderr_matches interrupted
}

# assert_continued SAVED RESULT: RESULT is finished, and its samples start with those of SAVED.
assert_continued() {
	assert_json '.[0] | (.workflow.finished | not) and .timing.iterations >= 1' "$1"
	assert_json "$(jq -c '.results[0].samples.cpu_ns' "$1") as \$saved | .[0] |
		.workflow.finished and .samples.cpu_ns[:\$saved | length] == \$saved and
		none(.workflow.problems[]; .code == \"interrupted\")" "$2"
}

# Marks the first row of the result $1 as if it had been interrupted after two iterations.
truncate_row() {
	jq '.results[0] |= (.workflow.finished = false | .timing.iterations = 2 |
		.samples |= map_values(.[:2]))' "$1"
}

offload_iterations_are_resumed() {
	require_testdev latency_us=100
	set -- run hmac-sha256-testdev --settle 100ms --iterations 3
	assert_exit_status 0 macctl "$@" --json first
	truncate_row first >saved
	assert_exit_status 0 macctl "$@" --resume saved --json result
	assert_continued saved result
}

net_iterations_and_counts_are_resumed() {
	set -- net udp "$MAC" --duration 100ms --iterations 3
	assert_exit_status 0 macctl "$@" --json first
	truncate_row first >saved
	assert_exit_status 0 macctl "$@" --resume saved --json result
	assert_continued saved result
	assert_json ".[0].net.sent > $(jq '.results[0].net.sent' saved)" result
}

stricter_precision_is_measured_again() {
	assert_exit_status 0 macctl run "$MAC" --budget 100ms --precision 50 --json first
	samples=$(jq -c '.results[0].samples.cpu_ns' first)
	run_measurement "$MAC" --budget 100ms --precision 50 --resume first
	assert_json ".[0].samples.cpu_ns == $samples"
	run_measurement "$MAC" --budget 100ms --precision 0.01 --resume first
	assert_json ".[0] | .samples.cpu_ns != $samples and .workflow.precision == 0.0001"
}

interrupted_run_preserves_finished_result() {
	set -- run "$MAC" --duration 100ms --json result --csv table
	assert_exit_status 0 macctl "$@" --iterations 1
	cat result table >expected
	interrupt_after 3 "$@" --iterations 1000
	cat result table | cmp expected -
	assert_stderr_matches 'result.partial'
	assert_json '.[0] | .status == "ok" and (.workflow.finished | not)' result.partial
	grep -q "$MAC" table.partial
}

resumed_checkpoint_is_removed() {
	set -- run "$MAC" --duration 100ms --iterations 3 --json result
	assert_exit_status 0 macctl "$@"
	truncate_row result | tee saved >result.partial
	assert_exit_status 0 macctl "$@" --resume result.partial
	assert_continued saved result
	[ ! -e result.partial ] || fail "the checkpoint was not removed"
}

empty_run_preserves_finished_result() {
	[ ! -e /sys/devices/system/cpu/cpu0/cpufreq ] || skip "needs a machine without cpufreq"
	assert_exit_status 0 macctl run "$MAC" $QUICK --json result
	cp result expected
	assert_exit_status 4 macctl run "$MAC" $QUICK --freq max --json result
	cmp expected result
}

repeated_run_preserves_checkpoint() {
	echo checkpoint >result.partial
	assert_exit_status 0 macctl run "$MAC" $QUICK --json result
	assert_stderr_matches 'resume result.partial'
	assert_json '.[0].status == "ok"' result
	[ "$(cat result.partial)" = checkpoint ] || fail "the checkpoint was replaced"
}

# As after Ctrl-C on `macctl ... 2>&1 | tee log`, which also ends tee.
closed_pipe_does_not_lose_files() {
	: >pids
	{
		macctl run "$MAC" --duration 100ms --iterations 1000 --json result --csv table 2>&1 &
		wait_until has_started_runs 3
		kill -TERM $!
		wait $! || true
	} | true
	assert_json '.[0] | .status == "ok" and (.workflow.finished | not)' result
	grep -q "$MAC" table
}

run_cases offload_iterations_are_resumed net_iterations_and_counts_are_resumed \
	stricter_precision_is_measured_again interrupted_run_preserves_finished_result \
	empty_run_preserves_finished_result repeated_run_preserves_checkpoint \
	resumed_checkpoint_is_removed closed_pipe_does_not_lose_files
