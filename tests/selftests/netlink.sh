#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# The module validates every request, and its replies leak no kernel memory.
# targets: x86 x86-6.1 armhf debug
# on-demand: x86-6.1 debug
. "$(dirname "$0")/stress.sh"

all_commands_require_privilege() {
	unshare -r true || skip "this kernel has no user namespaces"
	assert_exit_status 0 bad_requests privilege
}

the_module_names_its_limits() {
	assert_exit_status 0 bad_requests limits
}

# Older kernels overrun a buffer here, and newer ones refuse.
authencesn_buffer_holds_the_sequence_number() {
	assert_exit_status 0 macctl list 'authencesn(hmac(sha256),cbc(aes))'
	for option in --assoc-size=4 --tag-size=2; do
		macctl run 'authencesn(hmac(sha256),cbc(aes))' $option --op decrypt >out 2>err &&
			fail "it ran with $option"
		assert_stderr_matches 'the driver rejects size|does not support tag size'
	done
}

malformed_and_boundary_messages() {
	prepare_workloads
	assert_no_leaks bad_messages "$(select_by_test_length 3000 100000)" "$SEED"
}

run_cases all_commands_require_privilege the_module_names_its_limits \
	authencesn_buffer_holds_the_sequence_number malformed_and_boundary_messages
