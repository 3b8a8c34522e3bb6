# shellcheck shell=bash
# What the backup timer runs. systemd sets the BACKUP_ variables.

# Users' variables reach their script alone, where they cannot steer this program.
upload() {
  # shellcheck disable=SC2016
  PATH=$root${setting[bin]}:$PATH bash -c 'set -a && source "$1" && exec "${@:2}"' upload \
    "$root${setting[upload_environment]}" "$root${setting[upload_script]}" "$1" ||
    fail "etcd.backup.uploadScript failed. The snapshot is in $1"
}

verb_backup() {
  local directory=$root${BACKUP_DIRECTORY?Run: systemctl start $backup_unit} snapshot
  load_plan "$own_generation"
  read_claim
  node=${claim[node]} timeout=600
  umask 077
  mkdir -p "$directory"
  # Other control planes, and strangers, may keep files there too.
  rm -f "$directory"/????????T??????Z"-$node.db.partial"*
  # A run that was missed is made up for at boot.
  timeout=120 await "etcd to answer" etcdctl endpoint status
  snapshot=$directory/$(date -u +%Y%m%dT%H%M%SZ)-$node.db
  save_snapshot "$snapshot" || fail "The snapshot failed: $last_output"
  say "Saved $snapshot"
  keep_newest "${BACKUP_KEEP?}" "$snapshot" "$directory"/????????T??????Z"-$node.db"
  if [[ ${service_of[${setting[upload_script]}]-} ]]; then upload "$snapshot"; fi
  touch "$last_backup"
}
