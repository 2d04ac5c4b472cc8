#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Our drivers agree with the kernel's templates on random scatterlists and split updates.
# targets: uml armhf debug
. "$(dirname "$0")/lib.sh"

CIPHERS="rc5 rc5_16 rc6 idea"

# compare_drivers KIND DRIVER REFERENCE
compare_drivers() {
	echo "$* 16" >/sys/module/macbench_algs_test/parameters/compare || {
		dmesg | tail -n 1
		return 1
	}
}

# Reloading removes the instances that the comparisons built.
load_test_module() {
	require_unloadable macbench_algs
	require_module macbench_algs_test
	at_exit "rmmod macbench_algs_test; wait_until rmmod macbench_algs; modprobe macbench_algs"
}

native_modes_match_the_templates() {
	load_test_module
	for cipher in $CIPHERS; do
		for pair in skcipher:ecb skcipher:cbc skcipher:ctr hash:cmac aead:eax; do
			mode=${pair#*:}
			compare_drivers "${pair%:*}" "$mode-$cipher-macbench" "$mode($cipher-macbench)"
		done
	done
}

eax_works_over_an_asynchronous_ctr() {
	require_module cryptd
	load_test_module
	compare_drivers aead 'eax_base(cryptd(ctr-rc6-macbench),cmac-rc6-macbench)' eax-rc6-macbench
}

vmac_split_updates_match_one_digest() {
	load_test_module
	compare_drivers hash 'vmac128(rc6)' 'vmac128(rc6)'
	if has_module vmac; then
		compare_drivers hash 'vmac64_macbench(rc6-macbench)' 'vmac64(rc6)'
	else
		compare_drivers hash 'vmac64(rc6)' 'vmac64(rc6)'
	fi
}

different_algorithms_are_detected() {
	load_test_module
	for pair in skcipher:ctr hash:cmac aead:eax; do
		mode=${pair#*:}
		! compare_drivers "${pair%:*}" "$mode(rc5)" "$mode(rc5_16)" >log || fail "12 rounds passed for 16"
		grep -qE -- '-(EILSEQ|84)$' log || fail "$(cat log)"
	done
}

run_cases native_modes_match_the_templates eax_works_over_an_asynchronous_ctr \
	vmac_split_updates_match_one_digest different_algorithms_are_detected
