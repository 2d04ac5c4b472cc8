#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# The core_cycles of handshakes, where they are instructions and the time meter counts the same.
# targets: x86
# macvm: --icount
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

core_cycles_match_the_instruction_count() {
	require_icount
	assert_exit_status 0 macctl tls --key-exchange PSK,RSA --level low --iterations 3 \
		--records none --json -
	assert_json 'length == 4 and all(m("core_cycles") / m("cycles") | within(0.98; 1.02))'
}

run_cases core_cycles_match_the_instruction_count
