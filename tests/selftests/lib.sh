# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Shared by the selftests. A test defines a function for each case and ends with `run_cases`.
# A case runs in a subshell, in an empty directory, and stops at the first command that fails.

# Explicit timing, for cases that need a result but not a precise one.
# shellcheck disable=SC2034
QUICK="--duration 100ms --iterations 1"
SKIP=4
# Helper programs are beside the tests, and so is macctl when they come from a kernel tree.
PATH=$(cd "$(dirname "$0")" && pwd):$PATH

# jq's own all() is true of an empty input. This one is false; none() accepts an empty input.
# shellcheck disable=SC2016
JQ_DEFINITIONS='
	def m($name): .metrics[$name].median;
	def within($low; $high): type == "number" and . >= $low and . <= $high;
	def none(generator; condition): any(generator; condition) | not;
	def all(generator; condition):
		(isempty(generator) | not) and none(generator; condition | not);
	def all(condition): all(.[]; condition);
	def all: all(.);'

fail() {
	echo "$*"
	exit 1
}

skip() {
	echo "$*"
	exit $SKIP
}

# assert_exit_status STATUS COMMAND...: runs COMMAND, with its output in the files out and err.
assert_exit_status() {
	expected_status=$1
	shift
	actual_status=0
	"$@" >out 2>err || actual_status=$?
	[ "$actual_status" = "$expected_status" ] ||
		fail "exit status $actual_status, expected $expected_status, from: $*
$(head -c 2000 err)
$(head -c 2000 out)"
}

# assert_stdout_matches PATTERN: the last command's stdout matches the extended regular expression.
assert_stdout_matches() {
	grep -qE -- "$1" out || fail "stdout does not match '$1': $(head -c 2000 out)"
}

# assert_stderr_matches PATTERN: likewise for stderr.
assert_stderr_matches() {
	grep -qE -- "$1" err || fail "stderr does not match '$1': $(cat err)"
}

# assert_rejected STATUS PATTERN COMMAND...: COMMAND names the cause and prints no result.
assert_rejected() {
	rejected_status=$1 rejected_pattern=$2
	shift 2
	assert_exit_status "$rejected_status" "$@"
	assert_stderr_matches "$rejected_pattern"
	[ ! -s out ] || fail "output from a rejected command: $(head -c 500 out)"
}

# assert_document FILTER [FILE]: FILE (default: out) is one JSON document, and FILTER gives only
# true. In FILTER, `m("cpu_ns")` is a row's median and `within(LOW; HIGH)` tests a number.
assert_document() {
	jq -e --slurp "$JQ_DEFINITIONS length == 1 and all(.[0] | ($1); . == true)" "${2:-out}" \
		>/dev/null || fail "assertion failed: $1
$(jq -c '(.results[]? | del(.samples, .per_session, .latency.histogram)), del(.results, .environment)' \
		"${2:-out}" | head -c 6000)"
}

# assert_json FILTER [FILE]: the result has rows, and FILTER is true of their array.
assert_json() {
	assert_document ".results | if length > 0 then ($1) else false end" "${2:-out}"
}

# run_measurement ARGUMENT...: `macctl run`, which must succeed with rows, in the file out.
run_measurement() {
	assert_exit_status 0 macctl run "$@" --json -
	grep -q '"status"' out || fail "no result row from: macctl run $*"
}

require_module() {
	modprobe "$@" 2>/dev/null || skip "this kernel has no module $1"
}

# require_testdev [PARAMETER=VALUE]...: loads the simulated accelerator until the case ends.
require_testdev() {
	require_module macbench_testdev "$@"
	at_exit "wait_until rmmod macbench_testdev"
}

# Does not load the module. busybox's modinfo exits with 0 for a missing one.
has_module() {
	modinfo "$1" 2>/dev/null | grep -q .
}

require_unloadable() {
	[ -e "/sys/module/$1/refcnt" ] || skip "$1 is built in, or cannot be unloaded"
}

require_cpus() {
	[ "$(nproc)" -ge "$1" ] || skip "needs $1 CPUs"
}

# The clock must count instructions, as under macvm --icount.
require_icount() {
	grep -q macbench_platform=icount /proc/cmdline || skip "needs an instruction-counting guest"
}

# Whether the kernel samples at ticks the idle periods that are too short to stop the tick.
is_idle_time_sampled() {
	[ "$(uname -r | cut -d . -f 1)" -gt 6 ]
}

# at_exit COMMAND: runs COMMAND when the case ends, with any status.
at_exit() {
	cleanup="$1; ${cleanup:-}"
	# shellcheck disable=SC2064
	trap "set +e; $cleanup" EXIT
}

# wait_until COMMAND...: polls for up to SELFTEST_TIMEOUT_S seconds (default: 60).
wait_until() {
	attempts_left=$((${SELFTEST_TIMEOUT_S:-60} * 10))
	until "$@"; do
		attempts_left=$((attempts_left - 1))
		[ $attempts_left -gt 0 ] || fail "timed out waiting until: $*"
		sleep 0.1
	done
}

sessions_exist() {
	grep -qs '^macbench/' /proc/[0-9]*/comm
}

no_sessions() {
	! sessions_exist
}

skip_all() {
	echo "1..0 # SKIP $*"
	exit $SKIP
}

# run_cases FUNCTION...
run_cases() {
	echo "KTAP version 1"
	[ "$(id -u)" = 0 ] || skip_all "needs root"
	command -v macctl >/dev/null || skip_all "needs macctl on the PATH"
	command -v jq >/dev/null || skip_all "needs jq"
	[ -d /sys/module/macbench ] || modprobe macbench 2>/dev/null || macctl list md5 >/dev/null 2>&1 ||
		skip_all "needs the macbench module"
	# run_kselftest.sh runs every test, whatever machine its header asks for.
	if grep -q '^# macvm:.*--icount' "$0"; then
		skip_reason=$(require_icount) || skip_all "$skip_reason"
	fi
	echo "1..$#"
	case_number=0 test_status=0
	for case_name; do
		case_number=$((case_number + 1))
		case_directory=$(mktemp -d)
		(
			set -e
			export SELFTEST_CASE="${0##*/} $case_name"
			cd "$case_directory"
			"$case_name"
		) >"$case_directory.log" 2>&1
		case $? in
		0) echo "ok $case_number $case_name" ;;
		"$SKIP") echo "ok $case_number $case_name # SKIP $(tail -n 1 "$case_directory.log")" ;;
		*)
			sed 's/^/# /' "$case_directory.log"
			echo "not ok $case_number $case_name"
			test_status=1
			;;
		esac
		rm -rf "$case_directory" "$case_directory.log"
	done
	exit $test_status
}
