# shellcheck shell=bash
# Snapshots of etcd: before an upgrade or a change of members, and on a timer.

kept_snapshots=3

# etcd ends a snapshot with the digest of the rest, and checks it only in a restore.
verify_snapshot() {
  local digest
  digest=$(tail -c 32 "$1" | od -An -v -tx1 | tr -d ' \n')
  [[ $(head -c -32 "$1" | sha256sum) == "$digest "* ]] || fail "it does not match its digest"
  etcdutl snapshot status "$1"
}

# has_room_in FOLDER [DATA]. etcd may be on the same disk, and stops if that fills.
has_room_in() {
  local size free
  size=$(stat -c %s "${2-$root${setting[etcd_data]}}/member/snap/db" 2>/dev/null) || return 0
  free=$(($(stat -f -c '%a * %S' "$1")))
  ((free > 2 * size)) || fail "$1 needs $((size >> 19)) MiB free, which is twice etcd's size"
}

# save_snapshot FILE: whole and verified, or not at all. Leaves the cause of a failure in $last_output.
save_snapshot() {
  if last_output=$(
    exec 2>&1
    has_room_in "${1%/*}" && etcdctl --command-timeout "${timeout}s" snapshot save "$1.partial" && verify_snapshot "$1.partial"
  ); then
    mv "$1.partial" "$1"
  else
    last_output=${last_output##*$'\n'}
    rm -f "$1".partial*
    return 1
  fi
}

# keep_newest COUNT NEW PATH...: the paths come oldest first, but for NEW if the clock was set back.
keep_newest() {
  local path older=()
  for path in "${@:3}"; do [[ $path == "$2" ]] || older+=("$path"); done
  if ((${#older[@]} >= $1)); then remove_trees "${older[@]:0:${#older[@]}-$1+1}"; fi
}

take_snapshot() {
  local folder
  folder=$state/snapshots/$(date -u +%Y%m%dT%H%M%SZ)-$(current_setting kubernetes_version)
  say "Saving a snapshot of etcd in $folder"
  install -d -m 700 "$state/snapshots" "$folder"
  if ! save_snapshot "$folder/etcd.db"; then
    rm -rf "$folder"
    fail "The snapshot failed, so etcd was not changed: $last_output" "Correct that, and run pulumi up."
  fi
  local keys=$root${setting[encryption_config]}
  [[ -e $keys ]] || keys=$generation/files${setting[encryption_config]}
  cp "$keys" "$folder/"
  keep_newest "$kept_snapshots" "$folder" "$state"/snapshots/*
}

# A timer that runs takes up a new schedule when systemd reloads.
schedule_backups() {
  if [[ ${setting[backup_schedule]} ]]; then systemctl start "$backup_unit.timer"; else stop_backups; fi
}

check_schedule() {
  local next
  [[ ${setting[backup_schedule]} ]] || return 0
  if ! next=$(systemd-analyze calendar -- "${setting[backup_schedule]}" 2>&1) || [[ $next == *'elapse: never'* ]]; then
    echo "systemd finds no time to come in etcd.backup.schedule. Give a calendar event, such as hourly or 02:30."
  fi
}
