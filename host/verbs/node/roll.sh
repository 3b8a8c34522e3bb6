# shellcheck shell=bash
# Changes a node: the snapshot and the drain, the rollout, and then the wait for whatever was not healthy before.

undo_roll() {
  roll_back
  drop_unwanted_virtual_ip
  release_own_node
}

change_node() {
  local is_moving=''
  if is_moving_network; then is_moving=yes && consult_alone "${setting[network_migration]-yes}"; else consult before; fi
  note_allocatable
  take_stock
  if is_control_plane; then protect_etcd; fi
  on_failure=undo_roll
  if needs_drain; then
    drain_own_node
    # A drain may take minutes.
    healthy_before=()
    take_stock
    if is_control_plane && is_restarting_etcd; then refuse_to_cost_quorum; fi
  fi
  prepare_system
  if [[ $is_moving ]]; then leave_pod_network; fi
  roll_services consult_after_change
  settle_network_files
  if [[ $is_moving ]]; then remove_shadowed_routes; fi
}

verb_roll() {
  local service
  refuse_others_hosts
  if is_on_trial; then
    change_hands
    has_joined || return 0
  fi
  has_joined || fail "This host is no longer in the cluster. Set \`repair\` to a new value and run pulumi up."
  if [[ -e $state/starting ]]; then
    load_plan "$state/current"
    is_control_plane || first_start_of_worker
  fi
  survey
  find_stale_units
  if [[ $to_restart ]]; then
    change_node
  elif [[ ! $state/current -ef $generation ]]; then
    prepare_system
    make_current "$nonce"
  fi

  for service in $(services_of_kind unit); do wait_unless_done "$service"; done
  if [[ -e $state/starting ]]; then first_start_of_control_plane; fi
  for service in $(services_of_kind pod); do wait_unless_done "$service"; done
  prove_services
  open_firewalld
  admit_own_pods
  register_if_missing
  for service in $(services_of_kind check); do wait_unless_done "$service"; done
  renew_outdated_certificate
  if is_control_plane; then schedule_backups; fi
  drop_unwanted_virtual_ip
  # A watch of format 1 would never notice another program.
  if [[ ${change_of[${setting[program_version]}]-} ]]; then stop_watch; fi
  start_watch
  if is_control_plane; then await "etcd to answer" mark_member; fi
  record_on_node
  follow_pod_range
  follow_pod_mtu
  release_own_node
  prune
  fact config-version "$(live_version)"
  fact generation "$nonce"
}
