# shellcheck shell=bash
# Gives a test host the traits that break installers.

printf '%s\n' 'ops ALL=(ALL) ALL' 'Defaults umask=0027, timestamp_timeout=0, secure_path=/usr/sbin:/usr/bin' >/etc/sudoers.d/ops
mount -t tmpfs -o noexec tmpfs /tmp
hostname NUC-1

# A login that is not bash, and prints with no line break.
printf '%s\n' '#!/bin/sh' 'umask 027' 'printf Welcome' 'exec dash "$@"' >/usr/local/bin/login-shell
chmod 755 /usr/local/bin/login-shell
usermod --shell /usr/local/bin/login-shell ops

# The default route leaves by an interface that has the same address on every host.
ip link add nat0 type veth peer name nat1
ip address add 10.0.2.15/24 dev nat0
ip link set nat0 up
ip link set nat1 up
ip route replace default via 10.0.2.2

mkdir -p /run/systemd/resolve
cp /etc/resolv.conf /run/systemd/resolve/
echo nameserver 127.0.0.53 >/etc/resolv.conf
