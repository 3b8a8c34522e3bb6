# shellcheck shell=bash
# Moves a running host to the staged generation, service by service, and back again if a healthy service falls ill.

roll_forward() {
  local service
  finish_journal
  reload_units
  if [[ -d $former_network ]]; then return_to_pod_network; fi
  for service in $(services_of_kind unit); do [[ $disturbed != *" $service "* ]] || restart "$service" ''; done
  say "$node keeps the new files, as etcd is never rolled back to an earlier minor. Correct the cause, and run pulumi up." \
    "A snapshot from before the change is in $state/snapshots."
}

roll_back() {
  local service pid replaced recovered=yes
  local -A pid_after=()
  if [[ -e $state/journal && -e $no_return ]]; then
    roll_forward
    return
  fi
  [[ $state/current -ef $generation || -e $state/journal.committed ]] || restore_sysctls
  [[ -e $state/journal || -d $former_network ]] || return 0
  say "Rolling back"
  if [[ -d $former_network ]]; then empty_pod_network; fi
  # The kubelet replaces a pod by itself once its manifest is back, so the process that must end is noted first.
  for service in $(services_of_kind unit pod); do
    is_running "$service" || true
    pid_after[$service]=$pid
  done
  finish_journal
  if ((${#undone[@]} > 0)); then say "Put back: ${undone[*]}"; fi
  load_plan "$state/current"
  reload_units
  if [[ -d $former_network ]]; then return_to_pod_network; fi
  # It may be the host's own again, which is no unit of the plan.
  if [[ $disturbed == *" containerd "* ]] && ! is_containerd_ours; then
    systemctl restart containerd || true
    disturbed=${disturbed// containerd / }
  fi
  # Pods come last, as they need a working kubelet.
  for service in $(services_of_kind unit pod check); do
    replaced=
    if [[ $disturbed == *" $service "* ]]; then
      pid=${pid_after[$service]-}
      if [[ $service == kubelet ]]; then restore_allocatable; fi
      # A pod whose old process never went needs no new one.
      if [[ ${kind_of[$service]} == unit || $pid != "${pid_before[$service]-}" ]]; then restart "$service" "$pid" "${undone[@]}"; fi
    fi
    if [[ ${healthy_before[$service]-} ]]; then wait_healthy "$service" "$replaced" || recovered=; fi
  done
  if [[ $recovered ]]; then
    say "$node is back on its previous files, and healthy. Correct or revert the change, and run pulumi up."
  else
    say "$node is back on its previous files, but not healthy. Revert the change, and run pulumi up."
  fi
}

# Only what was healthy can be held against the new generation, and pods only if all that they run on was too.
take_stock() {
  local service pid units_healthy=yes
  for service in $(services_of_kind unit pod check); do
    if ! is_healthy "$service"; then
      if [[ ${kind_of[$service]} == unit && $service != "$vip_unit" ]]; then units_healthy=; fi
    elif [[ $units_healthy || ${kind_of[$service]} == unit ]]; then
      healthy_before[$service]=yes
    fi
    pid_before[$service]=$pid
  done
}

roll_service() {
  local service=$1 replaced=''
  if [[ ${healthy_before[$service]-} ]]; then retire_pod "$service" "${pid_before[$service]}"; fi
  # etcd takes seven seconds to stop while its API server watches it, and requests would hang for that long.
  if [[ $service == etcd && $to_restart == *" etcd "* && ${healthy_before[kube-apiserver]-} ]]; then
    retire_pod kube-apiserver "${pid_before[kube-apiserver]}"
  fi
  if [[ $service == etcd ]] && is_changing_etcd_minor; then : | write_atomically "$no_return" && sync "$state"; fi
  swap_files "$service"
  reload_units
  if [[ $to_restart == *" $service "* ]]; then restart "$service" "${pid_before[$service]-}" "${changes[@]}"; fi
  replaced_pid[$service]=$replaced
  if [[ ${healthy_before[$service]-} ]]; then wait_healthy "$service" "$replaced"; fi
  if [[ $service == containerd && -d $former_network ]]; then enter_pod_network; fi
}

wait_unless_done() {
  if [[ ${healthy_before[$1]-} ]] || wait_healthy "$1" "${replaced_pid[$1]-}"; then return; fi
  if [[ $1 == etcd ]]; then say "etcd needs more than half of its members. If those are gone for good, set etcd.restore."; fi
  fail "$node keeps the new files, as $1 has no healthy state to go back to. Correct the cause, and run pulumi up."
}

# Sets $to_restart. That is empty only if no file changes.
find_restarts() {
  local path
  find_changes
  to_restart=${disturbed-}
  for path in "${changes[@]}"; do to_restart+=" ${restarts_of[$path]} "; done
}

# Loads the staged plan, and finds what it changes.
survey() {
  declare -gA healthy_before=() pid_before=() replaced_pid=()
  finish_journal
  abandon_network_move
  load_staged_plan
  announce_drift
  find_restarts
}

# Takes what runs before the commit, if anything.
roll_services() {
  local service
  begin_journal
  for service in "${services[@]}"; do roll_service "$service"; done
  # The kubelet comes last, and may have disturbed the pods before it.
  if [[ $to_restart == *" kubelet "* ]]; then
    for service in $(services_of_kind pod); do [[ -z ${healthy_before[$service]-} ]] || wait_healthy "$service"; done
  fi
  "$@"
  commit_journal
}
