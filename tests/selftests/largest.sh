#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# The largest runs that the module allows start, and stop on Ctrl-C. The test runner detects
# an OOM kill, a soft lockup or an RCU stall, which needs the 30 s of MACBENCH_LONG=1 to appear.
# targets: uml
# macvm: --memory 512 --cpus 1
# slow: it fills half of the memory several times
. "$(dirname "$0")/stress.sh"

MAC='hmac(sha256)'

get_meminfo_kib() {
	awk -v name="$1:" '$1 == name { print $2 }' /proc/meminfo
}

# In hundredths of a second, without starting a process that would have to wait for a CPU.
read_clock() {
	read -r now _ </proc/uptime
	now=$((${now%.*} * 100 + 1${now#*.} - 100))
}

is_rejected_or_started() {
	[ -s err ] || sessions_exist
}

is_free_memory_stable() {
	free_kib=$(get_meminfo_kib MemFree)
	sleep 1
	[ $((free_kib - $(get_meminfo_kib MemFree))) -lt 256 ]
}

# interrupt_largest_run OPTION MAXIMUM KIB ARGUMENT...: runs with the greatest value of OPTION that is allowed,
# within 5% or, where time is the limit, a third. Each unit of it takes at least KIB.
interrupt_largest_run() {
	option=$1 value=$(($(get_meminfo_kib MemAvailable) / 2 / $3))
	[ "$value" -le "$2" ] || value=$2
	shift 3
	while :; do
		: >err
		macctl run "$@" "$option" "$value${unit:-}" --duration 1h --iterations 1 >out 2>err &
		pid=$!
		at_exit "kill -9 $pid 2>/dev/null"
		wait_until is_rejected_or_started
		[ -s err ] || until is_free_memory_stable; do :; done
		[ -s err ] || sleep "$(select_by_test_length 0 30)"
		[ -s err ] || break
		wait $pid || assert_stderr_matches 'over the limit'
		if grep -q 'time of a call' err; then
			value=$((value * 2 / 3))
		else
			value=$((value * 95 / 100))
		fi
	done

	read_clock
	interrupted=$now code=0
	kill -INT $pid
	wait $pid || code=$?
	read_clock
	[ $code = 130 ] || fail "exit status $code: $(cat err)"
	wait_until no_sessions
	echo "$* $option $value${unit:-}: macctl ended $(((now - interrupted) * 10)) ms after Ctrl-C" | print_diagnostics
}

max_session_count_is_interruptible() {
	interrupt_largest_run --sessions 20000 72 "$MAC"
}

max_threads_on_one_cpu_are_interruptible() {
	interrupt_largest_run --sessions 100 72 "$MAC" --cpus 0
}

max_memory_is_interruptible() {
	unit=M
	interrupt_largest_run --working-set 1048576 1536 'gcm(aes)' --op decrypt --size 33K --sessions 2
}

max_depth_is_interruptible() {
	require_testdev lanes=256 latency_us=1
	interrupt_largest_run --sessions "$(select_by_test_length 8 20000)" 4096 hmac-sha256-testdev --depth 1024 --size 64
}

max_size_is_interruptible() {
	interrupt_largest_run --sessions $((128 * $(nproc))) 3072 "$MAC" --size 2M
}

max_size_in_softirq_is_interruptible() {
	interrupt_largest_run --sessions $((128 * $(nproc))) 9216 'gcm(aes)' --size 2M --context softirq --in-place
}

longest_calls_are_interruptible() {
	require_testdev latency_us=1 submit_us=40000
	interrupt_largest_run --sessions 100 72 hmac-sha256-testdev --size 64 --cpus 0
}

run_cases max_session_count_is_interruptible max_threads_on_one_cpu_are_interruptible \
	max_memory_is_interruptible max_depth_is_interruptible \
	max_size_is_interruptible max_size_in_softirq_is_interruptible \
	longest_calls_are_interruptible
