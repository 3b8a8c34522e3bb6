# shellcheck shell=bash
# Stops what only a control plane runs. Every program has this, as a host's old plans may be of either role.

# A file for each restore that has fenced this host, which names where its data went.
restores=$state/restores
restoring=$state/restoring

has_etcd_data() { [[ -d $root${setting[etcd_data]}/member ]]; }

# Sets $retired to where it is now.
retire_etcd_data() {
  local points
  retired=''
  rm -f "$state/founded"
  has_etcd_data || return 0
  # Moving a folder to another disk deletes all that is under it.
  mapfile -d '' points < <(mounts_under "$root${setting[etcd_data]}/member/")
  ((${#points[@]} == 0)) || fail "etcd's data cannot be set aside while these are mounted: ${points[*]}" \
    "Move their content into place, unmount them, and run the same command again."
  retired=$state/retired/$(date -u +%Y%m%dT%H%M%SZ)-$RANDOM
  install -d -m 700 "$state/retired" "$retired"
  local keys=$state/current/files${setting[encryption_config]}
  [[ -e $keys ]] || keys=$generation/files${setting[encryption_config]}
  cp "$keys" "$retired/"
  mv "$root${setting[etcd_data]}/member" "$retired/"
  say "etcd's data, and the keys that decrypt it, are in $retired"
}

stop_backups() {
  systemctl stop "$backup_unit".{timer,service} 2>/dev/null || true
  systemctl reset-failed "$backup_unit".{timer,service} 2>/dev/null || true
}

# systemd keeps a service running whose unit has gone.
drop_unwanted_virtual_ip() {
  if is_control_plane && [[ ! -e $root/etc/systemd/system/$vip_unit.service ]] && ! is_stopped "$vip_unit"; then
    systemctl stop "$vip_unit"
  fi
}
