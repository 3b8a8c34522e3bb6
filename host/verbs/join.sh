# shellcheck shell=bash
# Claims the host and starts it for the first time. `roll` comes next and waits for health, so that a host that turns
# out to be unwell is on record, and `destroy` resets it.

undo_join() {
  if is_no_member; then
    dismantle
    say "The host was left as it was found."
  else
    say "The host stays claimed, as etcd may count on it. Run pulumi up again."
  fi
}

# Only a peer can say that a host with etcd data is not a voter.
is_no_member() {
  if [[ ${etcd_endpoint-} ]]; then (withdraw_learner); elif has_etcd_data; then return 1; fi
}

enter_etcd() {
  if ! has_etcd_data; then
    systemctl stop etcd
    choose_peer
    add_learner
    systemctl start etcd
  else
    # An earlier attempt may have made this a voter, which the peers need for their quorum.
    systemctl start etcd
    if [[ -e $state/founded ]]; then return; fi
    choose_peer
  fi
  promote_learner
}

confirm_etcd() {
  wait_healthy etcd
  mark_member
  : >"$state/starting"
}

verb_join() {
  local units
  refuse_others_hosts
  load_staged_plan
  mapfile -t units < <(services_of_kind unit)
  if has_joined; then
    if is_control_plane && ! has_etcd_data; then enter_etcd; fi
    discard_unusable_certificate
    # Every member must be starting before any `roll` waits for a quorum.
    systemctl start --no-block "${units[@]}" || true
    is_control_plane || has_kubelet_certificate || first_start_of_worker
    return
  fi

  on_failure=undo_join
  take_host
  systemctl enable --no-reload kubestrap-recover "${units[@]}" 2>/dev/null
  reload_units
  # `found` may have started it on the files of an earlier attempt.
  if [[ " ${changes[*]} " == *" ${setting[etcd_credentials]}/"* && -e $state/founded ]]; then systemctl restart etcd; fi
  # The operating system's own may be running.
  systemctl restart containerd
  if is_control_plane; then
    seed_kubelet_certificate
    enter_etcd
  fi
  systemctl start kubelet
  if is_control_plane; then confirm_etcd; else first_start_of_worker; fi
  : | write_atomically "$state/joined"
}
