#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Runs in a guest: enter-debian.sh ROOT CACHE WRITABLE COMMAND...
# Runs COMMAND in /work of the Debian system at /share/ROOT, with nothing of macbench left from
# macvm. /share is the host's cache, and is put back at its own path, CACHE, as kernel builds
# refer to it. The directories in WRITABLE are copied to memory.
set -eu
system=/share/$1 cache=$2 writable=$3
shift 3
root=/debian
release=$(uname -r)

rmmod macbench macbench_algs
rm -r "/lib/modules/$release/extra"

mkdir $root
mount -t tmpfs -o mode=755 none $root
cd $root
mkdir -p dev proc sys run/sshd tmp work root usr etc var/tmp
chmod 1777 tmp var/tmp
cp -a "$system/bin" "$system/sbin" "$system"/lib* .
mount -o bind "$system/usr" usr
cp -a "$system/etc" .
for directory in $writable; do
	mkdir -p "/copies/$directory" "$directory"
	cp -a "$system/$directory/." "/copies/$directory"
	mount -o bind "/copies/$directory" "$directory"
done
mount -o bind /lib/modules usr/lib/modules
for directory in dev proc sys work; do
	mount -o rbind /$directory $directory
done
mkdir -p ".$cache"
mount -o bind /share ".$cache"

export PATH=/usr/local/bin:/usr/sbin:/usr/bin LC_ALL=C.UTF-8 DEBIAN_FRONTEND=noninteractive
/bin/busybox chroot . /usr/sbin/depmod
exec /bin/busybox chroot . /usr/bin/env --chdir=/work "$@"
