# shellcheck shell=bash
# Claims the host and starts it for the first time. `roll` comes next and waits for health, so that a host that turns
# out to be unwell is on record, and `destroy` resets it.

undo_join() {
  if ! is_control_plane || is_no_member; then
    dismantle
    say "The host was left as it was found."
  else
    say "The host stays claimed, as etcd may count on it. Run pulumi up again."
  fi
}

rejoin() {
  read_claim
  [[ ${claim[instance]-} == "$instance" ]] || write_claim
  if is_control_plane; then reenter_etcd; fi
  discard_unusable_certificate
  # Every member must be starting before any `roll` waits for a quorum.
  systemctl start --no-block "$@" || true
  is_control_plane || has_kubelet_certificate || : >"$state/starting"
}

# Takes `first` from a command that is new in Pulumi's state.
verb_join() {
  local units replaced=()
  refuse_others_hosts
  load_staged_plan
  if is_kubeadms || { is_adopting && ! is_claimed; }; then
    claim_beside_kubeadm
    return
  fi
  is_adopting || drop_kubeadms_files
  mapfile -t units < <(services_of_kind unit)
  if has_joined; then
    # Until a `roll` has followed, the earlier command may be one that Pulumi never recorded.
    if [[ ${1-} == first && ! -e $state/starting ]]; then replaced=("$(last_hold)"); fi
    rejoin "${units[@]}"
    take_hold "$nonce" "${replaced[@]}"
    return
  fi

  # A host that has no cluster to join is not touched.
  if is_control_plane && ! has_etcd_data; then choose_peer; fi
  on_failure=undo_join
  take_host
  systemctl enable --no-reload kubestrap-recover "${units[@]}" 2>/dev/null
  reload_units
  # `found` may have started it on the files of an earlier attempt.
  if [[ " ${changes[*]} " == *" ${setting[etcd_credentials]}/"* && -e $state/founded ]]; then systemctl restart etcd; fi
  # The operating system's own may be running.
  if is_containerd_ours; then systemctl restart containerd; fi
  if is_control_plane; then start_member; fi
  systemctl start kubelet
  if is_control_plane; then confirm_etcd; fi
  : >"$state/starting"
  take_hold "$nonce"
  : | write_atomically "$state/joined"
}
