#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# SIMD state survives timer interrupts, softirqs and context switches.
# targets: uml
# slow: runs every public vector on every driver, beside 100 sessions
. "$(dirname "$0")/lib.sh"

# Encryption uses AES in the 100 sessions, decryption in softirqs, and the device's thread SHA-256.
the_public_vectors_pass_while_the_fpu_is_contended() {
	[ -r "${MACBENCH_VECTORS:-}" ] || skip "MACBENCH_VECTORS names no file"
	require_module aesni-intel
	require_testdev latency_us=20 lanes=64 queue_len=1000 hardirq_us=1
	macctl run 'authenc(hmac-sha256-testdev,cbc-aes-aesni)' --op encrypt,decrypt --size 4K --sessions 100 \
		--rate 100 --duration 1s --iterations 100 --json load.json >/dev/null 2>load.err &
	pid=$!
	at_exit "kill -9 $pid 2>/dev/null; wait; wait_until no_sessions"
	wait_until sessions_exist
	assert_exit_status 0 macctl check "$MACBENCH_VECTORS" --drivers all
	assert_stdout_matches '^[1-9][0-9]{2,} passed, 0 failed'
	kill -INT $pid || fail "the load ended early: $(cat load.err)"
	wait $pid || true
	assert_json 'all(.status | IN("ok", "interrupted"))' load.json
}

run_cases the_public_vectors_pass_while_the_fpu_is_contended
