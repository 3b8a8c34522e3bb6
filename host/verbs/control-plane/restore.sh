# shellcheck shell=bash
# `etcd.restore`: `inspect` on its node, `fence` on every control plane, and then `restore` on that node.

has_seen_restore() {
  local at
  for at in "$address" "${peers[@]}"; do
    [[ -z $(etcd_endpoint=$(client_url "$at") etcdctl get "$restore_marks$restore_id" --consistency s 2>/dev/null) ]] || return 0
  done
  return 1
}

refuse_working_cluster() {
  if [[ $restore_force != true ]] && working_peer "$address" "${peers[@]}" >/dev/null; then
    fail "The cluster has a quorum, and a restore would set aside all that it holds. Remove etcd.restore, or set its force."
  fi
}

discard_restoring() {
  rm -rf "$restoring"
  say "Nothing that runs was changed."
}

# Does all that can fail for want of good data while the cluster is still as it was.
verb_inspect() {
  local earlier=("$state"/retired/*/member)
  refuse_others_hosts
  load_staged_plan
  if [[ -e $restores/$restore_id+done ]] || has_seen_restore; then return; fi
  on_failure=discard_restoring
  refuse_working_cluster
  rm -rf "$restoring"
  if [[ $restore_source ]]; then
    prepare_restore "$restore_source"
  elif ! has_etcd_data && [[ ! -s $restores/$restore_id ]]; then
    fail "$node has no etcd data. Set etcd.restore.node to a control plane that has, or etcd.restore.snapshot." \
      ${earlier[0]+"The newest that was set aside here is ${earlier[-1]%/*}"}
  fi
  fact restore-pending yes
}

# The control plane's pods are killed, as their caches hold the data from before.
verb_fence() {
  local service pid retired=''
  refuse_others_hosts
  [[ $restore_pending == true ]] && is_restore_pending || return 0
  load_staged_plan
  if is_claimed; then
    systemctl stop kubelet
    for service in $(services_of_kind pod); do if is_running "$service"; then kill -s KILL "$pid" || true; fi; done
    systemctl stop etcd
    # Without it etcd cannot start, not even at boot.
    rm -f "$root${setting[etcd_membership]}"
    retire_etcd_data
  fi
  install -d -m 700 "$restores"
  printf %s "$retired" | write_atomically "$restores/$restore_id"
}

verb_restore() {
  local data
  refuse_others_hosts
  [[ $restore_pending == true && ! -e $restores/$restore_id+done ]] || return 0
  load_staged_plan
  data=$root${setting[etcd_data]}
  has_joined || take_host
  if ! has_etcd_data; then
    [[ -d $restoring/data ]] || prepare_restore "$(<"$restores/$restore_id")"
    # It may be another disk, where only the last step is whole or not at all.
    rm -rf "$data/restored"
    cp -r "$restoring/data/member" "$data/restored"
    chown -R etcd:etcd "$data/restored"
    sync -f "$data"
    mv -T "$data/restored" "$data/member"
  fi
  write_membership existing "$node=$(peer_url "$address")"
  : >"$state/founded"
  reload_units
  systemctl enable --no-reload etcd 2>/dev/null
  systemctl restart etcd
  wait_healthy etcd
  : | write_atomically "$restores/$restore_id+done"
  rm -rf "$restoring"
}
