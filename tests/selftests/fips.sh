#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# In FIPS mode, an unsigned module that registers an algorithm or a template panics the kernel.
# targets: x86
# macvm: --append fips=1
. "$(dirname "$0")/lib.sh"

unsigned_modules_register_nothing() {
	[ "$(cat /proc/sys/crypto/fips_enabled 2>/dev/null)" = 1 ] || skip "needs fips=1"
	assert_rejected 2 'no such algorithm' macctl list 'cmac(rc6)'
	[ ! -d /sys/module/macbench_algs ] || fail "macbench_algs is loaded"
	run_measurement 'hmac(sha256)' $QUICK
	assert_json '.[0].status == "ok"'
}

run_cases unsigned_modules_register_nothing
