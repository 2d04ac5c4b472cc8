#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# macctl tls with the kernel's record ciphers, and on each target's own clocks.
# targets: uml
. "$(dirname "$0")/lib.sh"

TLS="macctl tls --key-exchange PSK,ECDHE-ECDSA --level low --iterations 1 --json -"

kernel_records_are_measured() {
	assert_exit_status 0 $TLS
	assert_json 'length == 4 and all(m("cpu_ns") > 0 and .connection.receive.break_even_bytes > 0)'
	assert_document '.tls.records | length == 2 and all(.source == "kernel" and (.driver | contains("gcm")))'
}

tls_1_3_handshakes_complete() {
	assert_exit_status 0 macctl tls --tls 1.3 --key-exchange PSK,ECDHE-RSA --iterations 1 \
		--records none --json -
	assert_json 'length == 4 and all(.negotiated.version == "TLSv1.3" and m("cpu_ns") > 0)'
}

# The server's key share has 1,120 bytes with X25519MLKEM768, and 32 with X25519.
hybrid_handshakes_complete_and_resume() {
	macctl tls --group MLKEM768 --key-exchange resumed --iterations 1 --records none 2>&1 |
		grep -q 'needs OpenSSL 3.5' && skip "this OpenSSL has no ML-KEM"
	assert_exit_status 0 macctl tls --tls 1.3 --group X25519,X25519MLKEM768,secp256r1 --iterations 1 \
		--records none --json -
	assert_json 'length == 18 and all(m("cpu_ns") > 0 and .negotiated.group == .conditions.group)'
	assert_json 'map(select(.key_exchange == "resumed" and .role == "server").sent_bytes) | .[1] - .[0] == 1120 - 32'
	assert_document '(.tls.operations | map(select(.algorithm == "KEM") | {(.operation): .cost}) | add) as $kem |
		.results | map(select(.conditions.group == "X25519MLKEM768")) | all(.parts.cpu_ns.forward_secrecy /
			if .role == "server" then $kem.encapsulate else $kem.generate + $kem.decapsulate end |
			within(0.999; 1.001))'
}

handshakes_need_no_privilege() {
	assert_exit_status 0 su -s /bin/sh nobody -c "$TLS"
	assert_stderr_matches "instead of the kernel's"
	assert_json 'length == 4 and all(.status == "ok")'
}

run_cases kernel_records_are_measured tls_1_3_handshakes_complete hybrid_handshakes_complete_and_resume \
	handshakes_need_no_privilege
