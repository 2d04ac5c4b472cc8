#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Names resolve to the right driver, and every row names the driver that was obtained.
# targets: x86 uml arm64
. "$(dirname "$0")/lib.sh"

BRIEF="--size 256 --volume 1K --iterations 1"

is_registered() {
	grep -q "^driver *: $1\$" /proc/crypto
}

# list_registered ALGORITHM: its drivers in /proc/crypto.
list_registered() {
	awk -v name="$1" '$1 == "name" { matches = $3 == name } matches && $1 == "driver" { print $3 }' /proc/crypto
}

named_drivers_give_their_rows() {
	is_registered aes-aesni || skip "no aes-aesni driver"
	run_measurement 'cmac(aes-generic)' 'cmac(aes-aesni)' $BRIEF
	assert_json 'map(.driver) == ["cmac(aes-generic)", "cmac(aes-aesni)"] and map(.priority) == [100, 300]'
	assert_json 'all(.algorithm == "cmac(aes)" and .default_driver == "cmac(aes-aesni)" and .known_answer)'
}

all_drivers_are_found() {
	run_measurement 'cmac(aes)' --drivers all $BRIEF
	assert_json '.[0].driver == .[0].default_driver and length == (map(.driver) | unique | length)'
	# Each block cipher that the kernel has under the template, and each ready-made CMAC.
	for driver in $(list_registered aes | sed 's/.*/cmac(&)/') $(list_registered 'cmac(aes)'); do
		assert_json "any(.driver == \"$driver\")"
	done
}

every_driver_of_each_template_gives_the_known_answer() {
	run_measurement 'hmac(sha256)' 'ctr(aes)' 'eax(rc6)' 'ccm(aes)' 'rfc4106(gcm(aes))' \
		'rfc7539esp(chacha20,poly1305)' --drivers all $BRIEF
	assert_json 'all(.status == "ok" and .known_answer) and (group_by(.algorithm) | length == 6 and all(length > 1))'
}

the_default_does_not_depend_on_earlier_lookups() {
	require_module cryptd
	aead='authenc(hmac(sha512),cbc(aes))'
	run_measurement "$aead" $BRIEF
	default=$(jq -r '.results[0].driver' out)
	run_measurement 'cryptd(hmac(sha512))' 'cbc(twofish-generic)' "$aead" $BRIEF
	assert_json ".[-1].driver == \"$default\""
}

templates_that_need_a_type_are_found() {
	require_module essiv
	require_module pcrypt
	run_measurement 'essiv(cbc(aes),sha256)' 'pcrypt(rfc4106(gcm(aes)))' $BRIEF
	assert_json 'map(.algorithm) == ["essiv(cbc(aes),sha256)", "rfc4106(gcm(aes))"] and all(.status == "ok")'
	assert_json '.[1] | .offload and .driver == "pcrypt(\(.default_driver))"'
}

# The kernel self-tests the proxy that raises a driver's priority, where self-tests are built in.
a_raised_aead_passes_the_self_tests() {
	grep -q ': generic-gcm-aesni$' /proc/crypto || skip "no AES-NI GCM driver"
	assert_exit_status 0 macctl net ktls generic-gcm-aesni --raise-priority --tls-version 1.3 $BRIEF --json -
	assert_json '.[0] | .status == "ok" and .driver == "generic-gcm-aesni"'
}

krb5enc_is_keyed() {
	require_module krb5enc
	run_measurement 'krb5enc(hmac(sha1),cts(cbc(aes)))' --op encrypt,decrypt $BRIEF
	assert_json 'length == 2 and all(.status == "ok" and .key_bytes == 16)'
}

every_hmac_has_a_shash_interface() {
	run_measurement 'hmac(rmd160)' --api shash,ahash $BRIEF
	assert_json 'map(.api) == ["shash", "ahash"] and all(.known_answer)'
}

hardware_is_recognized_without_its_flag() {
	require_testdev driver_only=0
	assert_exit_status 0 macctl list 'hmac(sha256)' 'gcm(aes)' --json -
	assert_json 'map(select(.hardware) | .driver) == ["hmac-sha256-testdev"]'
}

an_alias_of_an_alias_is_rejected() {
	assert_exit_status 2 macctl list 'cmac(macbench(macbench(twofish-generic)))'
}

list_shows_what_is_not_yet_instantiated() {
	[ -z "$(list_registered 'cmac(cast6)')" ] || fail "cmac(cast6) is already registered"
	assert_exit_status 0 macctl list --json -
	assert_json 'any(.algorithm == "cmac(cast6)" and .kind == "mac" and .default)'
	assert_json 'any(.algorithm == "gcm(aes)" and .kind == "aead") and any(.algorithm == "sha256" and .kind == "hash")'
	assert_json 'group_by(.algorithm) | all(map(select(.default)) | length == 1)'
	assert_json 'all(.driver, .algorithm | test("^__|(^|[(,])macbench[(]") | not)'
}

run_cases named_drivers_give_their_rows all_drivers_are_found \
	every_driver_of_each_template_gives_the_known_answer the_default_does_not_depend_on_earlier_lookups \
	a_raised_aead_passes_the_self_tests \
	templates_that_need_a_type_are_found krb5enc_is_keyed every_hmac_has_a_shash_interface \
	an_alias_of_an_alias_is_rejected hardware_is_recognized_without_its_flag \
	list_shows_what_is_not_yet_instantiated
