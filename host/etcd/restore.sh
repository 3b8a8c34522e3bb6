# shellcheck shell=bash
# Makes the data of a one-member cluster out of a snapshot, or out of a member's data, beside whatever runs.

restore_marks=/kubestrap/restores/

is_restore_pending() { [[ $restore_id && ! -e $restores/$restore_id ]]; }

# with_private_etcd DATA FLAG COMMAND...: the command's etcdctl reaches an etcd that listens only in root's own folder.
with_private_etcd() {
  local status=0
  cd "$restoring" || return
  rm -f client:0 peer:0
  "$generation/files${setting[bin]}/etcd" --name "$node" --data-dir "$1" "$2" --quota-backend-bytes $((1 << 40)) \
    --listen-client-urls unix://client:0 --advertise-client-urls unix://client:0 --listen-peer-urls unix://peer:0 \
    --initial-advertise-peer-urls "$(peer_url "$address")" --initial-cluster "$node=$(peer_url "$address")" >etcd.log 2>&1 9>&- &
  local server=$! etcd_endpoint=unix://client:0
  # As a job, since `||` would turn off the stop at the first error.
  (await_private_etcd "$server" && "${@:3}") &
  wait $! || status=$?
  kill "$server" 2>/dev/null || true
  wait "$server" || true
  cd /
  return "$status"
}

await_private_etcd() {
  local deadline=$((SECONDS + timeout))
  until [[ -S client:0 ]] && etcdctl get /kubestrap >/dev/null 2>&1; do
    if [[ ! -d /proc/$1 ]] || ((SECONDS > deadline)); then fail "etcd cannot read that data:" "$(tail -n 3 etcd.log | redact)"; fi
    sleep 0.1
  done
}

save_private_snapshot() { save_snapshot "$restoring/etcd.db" || fail "That data gives no snapshot: $last_output"; }

# A member's last writes may be only in its log, which etcd alone can replay.
snapshot_of_data() {
  has_room_in "$restoring" "$1"
  cp -r "$1" "$restoring/copy"
  with_private_etcd "$restoring/copy" --force-new-cluster save_private_snapshot
  rm -rf "$restoring/copy"
}

# On stdin, a URL's credentials stay off the command line.
download_snapshot() {
  local url=${1//\\/\\\\}
  write_trusted_bundle
  printf 'url = "%s"\n' "${url//\"/\\\"}" | outward curl -q --config - --fail --silent --show-error --location --globoff \
    --retry 3 --connect-timeout 20 --speed-limit 1024 --speed-time 60 --output "$restoring/etcd.db" ||
    fail "Could not download etcd.restore.snapshot. Correct it, or give the host access to it."
}

fetch_snapshot() {
  if [[ -d $1/member ]]; then
    snapshot_of_data "$1"
  elif [[ $1 != /* ]]; then
    download_snapshot "$1"
  elif [[ -f $1 ]]; then
    cp "$1" "$restoring/etcd.db"
  else
    fail "$node has no snapshot at $1. Copy one there, or correct etcd.restore.snapshot."
  fi
  last_output=$(verify_snapshot "$restoring/etcd.db" 2>&1) ||
    fail "etcd.restore.snapshot is no whole snapshot: ${last_output##*$'\n'}. Give another, and not a compressed one."
}

adopt_restored_data() {
  local name missing=()
  for name in $(list_encrypted | cut -d ' ' -f 1 | sort -u); do
    [[ $keyrings == *"encryption.keyring $name "* ]] || missing+=("$name")
  done
  if ((${#missing[@]} > 0)); then
    fail "That data needs the encryption key ${missing[*]}. Add it to encryption.keyring.keys, with its value as key, or with its kmsSocket." \
      "The control planes' $state/snapshots and $state/retired hold earlier keys."
  fi
  refuse_other_encryption_keys
  etcdctl del --prefix "$member_marks" >/dev/null && mark_member && etcdctl put "$restore_marks$restore_id" "$node" >/dev/null
}

# A key of the right name may still be another, as in a new stack.
refuse_other_encryption_keys() {
  local ring name print
  while read -r ring name print _; do
    [[ $ring == encryption.keyring && $keyrings == *"$ring $name "* ]] || continue
    [[ $keyrings =~ "$ring $name "[a-z]+"-${print#*-} " ]] ||
      fail "That data needs another encryption.keyring.keys.$name than this stack's. Give its value as key, or use the stack that it is from."
  done < <(etcdctl get "$settled_keyrings_key" --print-value-only)
}

# Clients take a revision that goes back for no news. One that follows the clock, at more than etcd can write, never does.
revision_bump() {
  local revision bump
  revision=$(json_at "$(etcdutl snapshot status "$restoring/etcd.db" --write-out json)" .revision)
  bump=$((($(date +%s) - 1700000000) * 50000 - revision))
  echo $((bump > 1000000 ? bump : 1000000))
}

# prepare_restore SOURCE: leaves the data in $restoring/data.
prepare_restore() {
  local bump
  rm -rf "$restoring"
  install -d -m 700 "$restoring"
  fetch_snapshot "$1"
  bump=$(revision_bump)
  last_output=$(etcdutl snapshot restore "$restoring/etcd.db" --data-dir "$restoring/new" --name "$node" \
    --initial-cluster "$node=$(peer_url "$address")" --initial-advertise-peer-urls "$(peer_url "$address")" \
    --initial-cluster-token "$cluster-$restore_id-$RANDOM$RANDOM" --bump-revision "$bump" --mark-compacted 2>&1) ||
    fail "The snapshot cannot be restored: ${last_output##*$'\n'}"
  rm "$restoring/etcd.db"
  with_private_etcd "$restoring/new" --force-new-cluster=false adopt_restored_data
  mv -T "$restoring/new" "$restoring/data"
}
