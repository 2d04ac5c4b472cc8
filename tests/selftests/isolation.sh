#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# No command changes the instances or the default drivers of the crypto API's other users.
# targets: uml debug
# on-demand: debug
. "$(dirname "$0")/lib.sh"

OTHER_USER=/sys/module/macbench_testuser/parameters
BRIEF="--size 256 --volume 1K --iterations 1"
GCM='rfc4106(gcm(aes))'

load_other_user() {
	require_module macbench_testuser
	at_exit "rmmod macbench_testuser"
}

# get_default TYPE NAME: prints the driver that another user gets.
get_default() {
	echo "$1 $2" >$OTHER_USER/allocate
	cat $OTHER_USER/driver
}

start_long_run() {
	macctl run "$@" --duration 60s >/dev/null 2>&1 &
	at_exit "kill -9 $! 2>/dev/null; wait $!; wait_until no_sessions"
	wait_until sessions_exist
}

a_first_user_during_a_run_gets_the_best_driver() {
	load_other_user
	! grep -q '^name *: xcbc(twofish)$' /proc/crypto || skip "xcbc(twofish) is already in use"
	grep -q twofish-asm "/lib/modules/$(uname -r)/modules.alias" || skip "only one Twofish driver"
	start_long_run 'xcbc(twofish-generic)'
	driver=$(get_default hash 'xcbc(twofish)')
	[ "$driver" = 'xcbc(twofish-asm)' ] || fail "another user got $driver"
}

a_wrapper_does_not_outrank_its_child() {
	load_other_user
	require_module cryptd
	expected=$(get_default hash 'cmac(serpent)')
	start_long_run "cryptd($expected)"
	actual=$(get_default hash 'cmac(serpent)')
	[ "$actual" = "$expected" ] || fail "another user got $actual"
}

# padata nests two different locks of one class, which lockdep reports for any pcrypt request.
can_use_pcrypt() {
	[ ! -e /proc/lockdep ]
}

an_administrators_pcrypt_instance_stays() {
	can_use_pcrypt || skip "lockdep reports a false deadlock in padata"
	load_other_user
	require_module pcrypt
	at_exit "wait_until rmmod pcrypt"
	expected=$(get_default aead "pcrypt($(get_default aead "$GCM"))")
	assert_exit_status 0 macctl list "$GCM" --json -
	assert_json "any(.driver == \"$expected\" and .default)"
	run_measurement "$GCM" --drivers all $BRIEF
	assert_json "length > 2 and all(.default_driver == \"$expected\")"
	actual=$(get_default aead "$GCM")
	[ "$actual" = "$expected" ] || fail "another user got $actual"
}

list_watched_algorithms() {
	for name in 'hmac(sha256)' 'hmac(sha512)' 'hmac(rmd160)' 'cmac(aes)' 'cmac(twofish)' 'xcbc(aes)'; do
		echo "hash $name"
	done
	for name in 'gcm(aes)' "$GCM" "seqiv($GCM)" 'rfc4543(gcm(aes))' 'authenc(hmac(sha256),cbc(aes))' \
		'echainiv(authenc(hmac(sha256),cbc(aes)))' 'rfc7539esp(chacha20,poly1305)'; do
		echo "aead $name"
	done
}

list_defaults() {
	list_watched_algorithms | while read -r type name; do get_default "$type" "$name"; done
}

# Until the file stop exists, records each change of a default, and makes and holds new instances.
run_other_user() {
	for mac in md5 sha1 sha224 sha384 sha512 rmd160; do
		for cipher in 'cbc(aes)' 'cbc(serpent)' 'cbc(des)' 'ctr(cast5)'; do
			echo "aead authenc(hmac($mac),$cipher)"
		done
	done >pending
	until [ -e stop ]; do
		head -n 1 pending | grep . >$OTHER_USER/hold || true
		sed -i 1d pending
		list_defaults | diff expected - >>changes || true
		echo >>rounds
		sleep 0.3
	done
}

every_command_leaves_other_users_unchanged() {
	load_other_user
	require_testdev latency_us=10
	require_module cryptd
	wrapped="cryptd(cmac(aes))"
	if can_use_pcrypt; then
		require_module pcrypt
		wrapped="pcrypt($GCM)"
	fi
	list_watched_algorithms | while read -r line; do echo "$line" >$OTHER_USER/hold; done
	list_defaults >expected
	: >changes
	run_other_user &
	at_exit "touch stop; wait $!"

	# Listing every algorithm takes a debug kernel many minutes.
	if [ -e /proc/lockdep ]; then
		assert_exit_status 0 macctl list "$GCM" --json -
		assert_json 'length > 1'
	else
		assert_exit_status 0 macctl list --json -
		assert_json 'length > 50'
	fi
	run_measurement 'cmac(twofish)' 'hmac(sha256)' 'rfc4543(gcm(aes))' --drivers all $BRIEF
	run_measurement "$wrapped" 'cryptd(hmac(sha512))' 'authenc(hmac-sha256-testdev,cbc(aes))' $BRIEF
	assert_json 'length == 3 and all(.status == "ok" and .offload)'
	# On a busy host a short cell may complete nothing, so only the lookups matter here.
	macctl advise 'hmac(sha512)' --size 64 --duration 20ms --iterations 2 >out 2>err || true
	grep -q sha512 out err || fail "advise printed nothing"
	echo '{"alg": "cmac(aes)", "key": "2b7e151628aed2a6abf7158809cf4f3c", "msg": "", "tag": "bb1d6929"}' >vectors
	assert_exit_status 0 macctl check vectors --drivers all
	assert_exit_status 0 macctl net esp "$GCM" $BRIEF
	assert_exit_status 0 macctl net ah 'hmac(sha256)' $BRIEF --json ah.json
	assert_exit_status 0 macctl compare ah.json ah.json
	assert_exit_status 0 macctl state show

	touch stop
	wait
	[ "$(wc -l <rounds)" -gt 1 ] || fail "the other user did not run"
	[ ! -s changes ] || fail "defaults changed: $(sort -u changes)"
	[ -z "$(cat $OTHER_USER/unregistered)" ] || fail "unregistered: $(cat $OTHER_USER/unregistered)"
}

a_raised_priority_ends_with_the_command() {
	load_other_user
	require_testdev latency_us=10
	echo 'aead authenc(hmac(sha256),cbc(aes))' >$OTHER_USER/hold
	expected=$(get_default hash 'hmac(sha256)')
	assert_exit_status 0 macctl net ah hmac-sha256-testdev --raise-priority --size 256 --volume 8K --iterations 1
	[ "$(cat /sys/module/macbench_testdev/parameters/completed)" -gt 20 ] || fail "AH did not use the device"
	actual=$(get_default hash 'hmac(sha256)')
	[ "$actual" = "$expected" ] || fail "another user got $actual"
	[ -z "$(cat $OTHER_USER/unregistered)" ] || fail "unregistered: $(cat $OTHER_USER/unregistered)"
}

unloading_removes_the_private_instances() {
	require_unloadable macbench
	run_measurement 'cmac(twofish-generic)' 'cryptd(cmac(aes))' $BRIEF
	grep -q 'macbench(' /proc/crypto || fail "no private instance was built"
	wait_until rmmod macbench
	at_exit "modprobe macbench"
	! grep '^driver.*macbench(' /proc/crypto || fail "instances remain"
}

run_cases a_first_user_during_a_run_gets_the_best_driver a_wrapper_does_not_outrank_its_child \
	an_administrators_pcrypt_instance_stays every_command_leaves_other_users_unchanged \
	a_raised_priority_ends_with_the_command unloading_removes_the_private_instances
