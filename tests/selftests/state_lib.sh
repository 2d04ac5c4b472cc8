# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Shared by the selftests that change the machine's state, or act on a run in progress.

# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

CPU=/sys/devices/system/cpu
POLICY=$CPU/cpufreq/policy

# Every setting that macctl might touch.
print_settings() {
	grep -s . $CPU/online $CPU/smt/control $CPU/cpufreq/boost $POLICY*/boost \
		$POLICY*/scaling_m??_freq $POLICY*/scaling_governor || true
}

save_settings() {
	print_settings >before
}

are_settings_unchanged() {
	print_settings | cmp -s before -
}

assert_settings_unchanged() {
	are_settings_unchanged || fail "the machine has changed: $(print_settings | diff before -)"
}

file_equals() {
	[ "$(cat "$1")" = "$2" ]
}

# set_value FILE VALUE: some files take effect only after the write.
set_value() {
	echo "$2" >"$1"
	wait_until file_equals "$1" "$2"
}

is_clocksource_final() {
	! file_equals /sys/devices/system/clocksource/clocksource0/current_clocksource tsc-early
}

require_testfreq() {
	# Without a constant TSC, the kernel would register it at the simulated frequency.
	wait_until is_clocksource_final
	[ ! -e ${POLICY}0/scaling_driver ] || skip "this machine has a cpufreq driver of its own"
	modinfo macbench_testfreq 2>&1 | grep -q ^filename || skip "this kernel has no macbench_testfreq"
	modprobe macbench_testfreq "$@"
	at_exit "rmmod macbench_testfreq"
}

require_two_smt_cores() {
	if ! file_equals $CPU/online 0-3 || ! file_equals $CPU/cpu0/topology/thread_siblings_list 0-1; then
		skip "needs two cores of two threads"
	fi
}

# start_run ARGUMENT...: a long run that leads a process group. Sets $run to its PID.
start_run() {
	setsid macctl run 'hmac(sha256)' --duration 100s --iterations 1 --json run.json "$@" \
		>run.out 2>run.err &
	run=$!
	at_exit "stop_run $run"
	wait_until sessions_exist
}

stop_run() {
	if grep -qsx macctl "/proc/$1/comm"; then
		kill "$1"
		wait "$1"
	fi
	wait_until no_sessions
}

# assert_run_exit_status CODE: waits for that run.
assert_run_exit_status() {
	actual_status=0
	wait "$run" || actual_status=$?
	[ $actual_status = "$1" ] || fail "exit status $actual_status, expected $1: $(cat run.err)"
}
