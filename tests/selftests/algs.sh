#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# The papers' algorithms all run, and ours never displace the kernel's own.
# targets: x86 uml x86-6.1 x86-latest arm64 armhf
# on-demand: x86 x86-6.1 x86-latest arm64
. "$(dirname "$0")/lib.sh"

# A volume ends after so many operations, however slow the guest is.
BRIEF="--size 256 --volume 1K --iterations 1"
MACS="hmac(md5) hmac(sha1) hmac(sha256) hmac(sha512) cmac(aes) cmac(twofish) cmac(serpent) cmac(rc6)
	vmac64(aes) vmac128(aes)"
EAX="eax(aes) eax(rc6) eax(rc5) eax(rc5_16) eax(twofish) eax(cast5) eax(camellia) eax(idea) eax(des)
	eax(des3_ede)"

# "priority name driver module" for all that is registered.
list_algorithms() {
	awk '{ field[$1] = $3 }
		$1 == "priority" { print $3, field["name"], field["driver"], field["module"] }' /proc/crypto
}

the_papers_algorithms_run() {
	run_measurement $MACS $EAX $BRIEF
	assert_json 'length == 20 and all(.status == "ok" and .known_answer)'
}

the_papers_algorithms_pass_public_vectors() {
	[ -n "${MACBENCH_VECTORS:-}" ] || skip "MACBENCH_VECTORS names no file of public vectors"
	printf '"%s"\n' $MACS $EAX | grep -v 'vmac128\|rc5_16' >names
	# Only a nonce of one block fits the kernel's API.
	jq -c --slurpfile names names 'select(.alg | IN($names[]))
		| select((.alg | startswith("eax") | not) or ((.nonce | length) == (.tag | length)
			and (.alg != "eax(aes)" or (.nonce | length) == 32)))' "$MACBENCH_VECTORS" >rows
	[ "$(jq .alg rows | sort -u)" = "$(sort names)" ] || fail "some algorithm has no vector"
	assert_exit_status 0 macctl check rows
	grep -qx "$(wc -l <rows) passed, 0 failed, 0 skipped" out || fail "$(cat out)"
}

our_drivers_rank_below_a_generic_one() {
	list_algorithms | awk '$3 ~ /-macbench$/ && $2 !~ /^macbench/' >ours
	[ "$(wc -l <ours)" = 24 ] || fail "$(cat ours)"
	[ -z "$(awk '$1 >= 100' ours)" ] || fail "$(cat ours)"
}

vmac64_stays_the_kernels_own() {
	has_module vmac || skip "this kernel has no VMAC module"
	require_module macbench_algs_test
	# Without macctl, which would isolate the instance, and with the kernel's VMAC not yet loaded.
	rmmod vmac 2>/dev/null || true
	echo 'hash vmac64_macbench(aes-generic) vmac64_macbench(aes-generic) 16' \
		>/sys/module/macbench_algs_test/parameters/compare
	list_algorithms | grep -F ' vmac64(aes) ' | sort -rn | cut -d ' ' -f 4 | uniq | xargs >ranking
	[ "$(cat ranking)" = "vmac macbench_algs" ] || fail "best first: $(cat ranking)"
	# Ours is unregistered too, or it would become the default.
	rmmod vmac
	! list_algorithms | grep -F ' vmac64(aes) ' || fail "left behind"
}

all_drivers_include_ours() {
	run_measurement 'vmac64(aes)' 'eax(rc6)' --drivers all $BRIEF
	assert_json 'any(.driver == "eax-rc6-macbench" and .driver == .default_driver)'
	assert_json 'any(.driver == "eax_base(ctr-rc6-macbench,cmac-rc6-macbench)")'
	! has_module vmac ||
		assert_json 'any(.driver == "vmac64_macbench(aes-generic)" and (.default_driver | startswith("vmac64(")))'
}

eax_takes_the_best_ctr_and_cmac() {
	run_measurement 'ctr(aes)' 'cmac(aes)' 'eax(aes)' $BRIEF
	assert_json '.[2].driver == "eax_base(\(.[0].driver),\(.[1].driver))"'
}

incompatible_arguments_are_rejected() {
	for name in 'eax_base(ctr-rc6-macbench,cmac-idea-macbench)' 'eax_base(ctr-rc5-macbench)' \
		'eax_base(ctr-rc5-macbench,cmac-rc5_16-macbench)' \
		'eax_base(cbc-rc6-macbench,cmac-rc6-macbench)' 'vmac128(idea)'; do
		assert_rejected 2 'no such algorithm' macctl run "$name" $BRIEF
	done
	assert_rejected 2 'bad key length' macctl run 'cmac(idea)' --key-size 15 $BRIEF
	assert_rejected 2 'bad key length' macctl run 'eax(rc6)' --key-size 256 $BRIEF
}

the_module_loads_on_demand() {
	require_unloadable macbench_algs
	at_exit "modprobe macbench_algs"
	for pair in 'cmac(rc6) cmac-rc6-macbench' 'ctr-idea-macbench ctr-idea-macbench' \
		'eax(aes) eax_base' 'vmac128(aes) vmac128'; do
		wait_until rmmod macbench_algs
		run_measurement "${pair% *}" $BRIEF
		assert_json ".[0].driver | startswith(\"${pair#* }\")"
	done
}

run_cases the_papers_algorithms_run the_papers_algorithms_pass_public_vectors \
	our_drivers_rank_below_a_generic_one vmac64_stays_the_kernels_own all_drivers_include_ours \
	eax_takes_the_best_ctr_and_cmac incompatible_arguments_are_rejected the_module_loads_on_demand
