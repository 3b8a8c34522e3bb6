#!/usr/bin/env bash
# boot-host.sh NAME DIRECTORY IMAGE NAMESPACE NAMESERVER: becomes a host, with systemd as its first process.
# DIRECTORY is its disk, laid over IMAGE. NAMESPACE is its network, and names its cgroups.
set -euo pipefail
name=$1 disk=$2 image=$3 namespace=$4 nameserver=$5

unified() { [[ -e /sys/fs/cgroup/cgroup.controllers ]]; }

enter_cgroups() {
  local controllers path parent
  : >"$disk/cgroups"
  while IFS=: read -r _ controllers path; do
    # On v1, stay below the caller so that its limits hold. v2 delegates nothing below a cgroup that has processes.
    if unified; then
      parent=/sys/fs/cgroup
    else
      controllers=${controllers#name=}
      parent=/sys/fs/cgroup/${controllers:-unified}${path%/}
    fi
    [[ -d $parent ]] || continue
    mkdir -p "$parent/$namespace"
    echo "$parent/$namespace" >>"$disk/cgroups"
    if [[ $controllers == cpuset ]]; then cp "$parent"/cpuset.{cpus,mems} "$parent/$namespace/"; fi
    echo $$ >"$parent/$namespace/cgroup.procs"
  done <<<"$(</proc/self/cgroup)"
}

mount_cgroups() {
  local controllers directory
  if unified; then
    mount -t cgroup2 cgroup2 sys/fs/cgroup
    return
  fi
  mount -t tmpfs -o mode=755 tmpfs sys/fs/cgroup
  while IFS=: read -r _ controllers _; do
    directory=${controllers#name=}
    directory=sys/fs/cgroup/${directory:-unified}
    mkdir "$directory"
    case $controllers in
      '') mount -t cgroup2 cgroup2 "$directory" ;;
      name=*) mount -t cgroup -o "none,$controllers" cgroup "$directory" ;;
      *) mount -t cgroup -o "$controllers" cgroup "$directory" ;;
    esac
  done <proc/self/cgroup
}

# Only net.* belongs to the host. The rest is read-only, and plain files take the values that a kubelet insists on.
mount_proc() {
  local key
  mount -t proc proc proc
  mount --bind proc/sys proc/sys
  mount --bind proc/sys/net proc/sys/net
  mount -o remount,bind,ro proc/sys
  for key in vm/{overcommit_memory,panic_on_oom} kernel/{panic,panic_on_oops,keys/root_maxkeys,keys/root_maxbytes}; do
    cat "proc/sys/$key" >"$disk/sysctl-${key##*/}"
    mount --bind "$disk/sysctl-${key##*/}" "proc/sys/$key"
  done
}

mount_devices() {
  local device file major minor
  mount -t tmpfs -o mode=755 tmpfs dev
  for device in null:1:3 zero:1:5 full:1:7 random:1:8 urandom:1:9 tty:5:0; do
    IFS=: read -r file major minor <<<"$device"
    mknod -m 666 "dev/$file" c "$major" "$minor"
  done
  mkdir dev/pts dev/shm
  mount -t devpts -o newinstance,ptmxmode=666 devpts dev/pts
  ln -s pts/ptmx dev/ptmx
  ln -s null dev/kmsg
}

boot() {
  mount --make-rprivate /
  mount -t overlay overlay -o "lowerdir=$image,upperdir=$disk/upper,workdir=$disk/work" "$disk/root"
  cd "$disk/root"
  # A real filesystem, as containerd cannot stack overlayfs on overlayfs.
  [[ -d $disk/var ]] || cp -a "$image/var" "$disk/var"
  mount --bind "$disk/var" var
  mount_proc
  mount -t sysfs -o ro sysfs sys
  mount_cgroups
  mount_devices
  hostname "$name"
  echo "$name" >etc/hostname
  printf '127.0.0.1 localhost\n127.0.1.1 %s\n' "$name" >etc/hosts
  echo "nameserver $nameserver" >etc/resolv.conf
  # It only asks. Whoever sees that kills the host from outside, and starts it again.
  printf '#!/bin/sh\ntouch /var/reboot-asked\n' >usr/local/sbin/reboot
  chmod 755 usr/local/sbin/reboot
  mkdir -p .old
  pivot_root . .old
  cd /
  umount -l /.old
  mount --make-rshared /
  # The machine's clock, modules and power stay out of reach. From systemd 256 on, cgroup v1 must be asked for.
  exec env -i container=lab /usr/bin/setpriv --bounding-set=-sys_time,-sys_module,-sys_boot /lib/systemd/systemd \
    SYSTEMD_CGROUP_ENABLE_LEGACY_FORCE=1
}

if (($$ == 1)); then boot; fi
mkdir -p "$disk"/{upper,work,root}
enter_cgroups
exec nsenter --net="/run/netns/$namespace" unshare --mount --pid --fork --kill-child --uts --ipc --cgroup bash "$0" "$@"
