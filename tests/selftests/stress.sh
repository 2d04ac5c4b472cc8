# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Shared by the selftests that are short by default and long with MACBENCH_LONG=1.
. "$(dirname "$0")/lib.sh"

# shellcheck disable=SC2034
SEED=${MACBENCH_SEED:-1}

# select_by_test_length SHORT LONG: prints LONG if MACBENCH_LONG is set, and otherwise SHORT.
select_by_test_length() {
	if [ -n "${MACBENCH_LONG:-}" ]; then echo "$2"; else echo "$1"; fi
}

# Copies its input to the test's output, even if the case passes.
exec 3>&1
print_diagnostics() {
	sed 's/^/# /' >&3
}

# set_for_case FILE VALUE
set_for_case() {
	[ -e "$1" ] || return 0
	at_exit "echo '$(cat "$1")' >$1"
	echo "$2" >"$1"
}

# Loads what the helper programs' workloads need. Lookups then start no modprobe or self-test,
# which would take most of the time.
prepare_workloads() {
	require_module macbench_lib
	require_testdev latency_us=100
	require_module macbench_algs
	assert_exit_status 0 macctl list 'gcm(aes)' 'cmac(aes)' 'cbc(aes)' 'cmac(twofish)' 'eax(rc6)'
	assert_stdout_matches eax-rc6-macbench
	require_module -a cryptd twofish_generic
	set_for_case /proc/sys/kernel/modprobe ''
	set_for_case /sys/module/cryptomgr/parameters/notests 1
}

list_driver_priorities() {
	awk '$1 == "driver" { driver = $3 } $1 == "priority" { print driver, $3 }' /proc/crypto | sort
}

has_no_new_drivers() {
	[ -z "$(list_driver_priorities | comm -13 before -)" ]
}

# assert_no_leaks COMMAND...: COMMAND succeeds, and leaves no session and no new or reranked driver.
assert_no_leaks() {
	list_driver_priorities >before
	assert_exit_status 0 "$@"
	print_diagnostics <out
	wait_until no_sessions
	(wait_until has_no_new_drivers) || fail "left behind: $(list_driver_priorities | comm -13 before -)"
}
