#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# A real crypto_engine driver from the kernel, with its own interrupt.
# targets: x86 x86-latest arm64 debug
# on-demand: x86-latest debug
. "$(dirname "$0")/lib.sh"

driver_interrupts_and_thread_are_counted() {
	require_module virtio_crypto
	grep -q virtio_crypto_aes_cbc /proc/crypto || skip "no virtio-crypto device"
	at_exit "wait_until rmmod virtio_crypto"
	hmac=$(macctl list 'hmac(sha256)' --json - | jq -r '.results[0].driver')
	run_measurement "authenc($hmac,virtio_crypto_aes_cbc)" --op encrypt,decrypt --size 1424 --depth 1,4 \
		--duration 200ms --iterations 3
	assert_json 'all(.offload and m("interrupts_per_op") > 0.1 and (.interrupts | keys | any(test("virtio"))))'
	is_idle_time_sampled || assert_json 'all(m("system_ns") > m("cpu_ns"))'
}

driver_passes_the_stress_test() {
	require_module virtio_crypto
	grep -q virtio_crypto_aes_cbc /proc/crypto || skip "no virtio-crypto device"
	at_exit "wait_until rmmod virtio_crypto"
	assert_exit_status 0 macctl check virtio_crypto_aes_cbc --seed 1
	assert_stdout_matches 'random requests match'
}

run_cases driver_interrupts_and_thread_are_counted driver_passes_the_stress_test
