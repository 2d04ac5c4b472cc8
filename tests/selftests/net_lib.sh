# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=sh
# Shared by the selftests of macctl net.
. "$(dirname "$0")/lib.sh"

# shellcheck disable=SC2034
TESTWIRE=/sys/module/macbench_testwire/parameters

# run_net ARGUMENT...: `macctl net`, which must succeed, with the JSON in the file out.
run_net() {
	assert_exit_status 0 macctl net "$@" --json -
}

# require_testwire [PARAMETER=VALUE]...: injects packet faults until the case ends.
require_testwire() {
	require_module macbench_testwire "$@"
	at_exit "rmmod macbench_testwire"
}
