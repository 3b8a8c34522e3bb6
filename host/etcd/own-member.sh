# shellcheck shell=bash
# What `join` and `roll` do for a control plane's own etcd member.

# Whom a control plane can ask once its own API server has no etcd.
note_peers() {
  local peer
  for peer in "${peers[@]}"; do echo "https://$(with_port "$peer" 6443)"; done >"$state/peers"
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

# For a control plane that has joined before. It may have lost its data, or been removed while it was away.
reenter_etcd() {
  local own_member
  note_peers
  if has_etcd_data; then
    find_authority
    [[ ${etcd_endpoint-} ]] || return 0
    find_own_member
    if [[ -z $own_member ]]; then
      say "$node is no longer a member of the cluster's etcd, and joins it anew"
      systemctl stop etcd
      retire_etcd_data
    fi
  fi
  has_etcd_data || rm -f "$state/founded"
  enter_etcd
}

start_member() {
  note_peers
  seed_kubelet_certificate
  enter_etcd
}

confirm_etcd() {
  wait_healthy etcd
  await "etcd to answer" mark_member
}

is_restarting_etcd() { [[ $to_restart == *" etcd "* && ${healthy_before[etcd]-} ]]; }

protect_etcd() {
  [[ ${healthy_before[etcd]-} ]] || return 0
  if is_restarting_etcd; then
    remove_outgoing absent
    refuse_to_cost_quorum
  fi
  if is_changing kubernetes_version || is_changing etcd_version || is_changing encryption_keys; then take_snapshot; fi
}
