# shellcheck shell=bash
# Takes a running host from kubeadm, and gives it back. Only the kubelet and the control plane restart.

# What `join` does. Nothing that runs changes, but from here on the driver can ask this host questions.
claim_beside_kubeadm() {
  install -d -m 700 "$kubeadms_files"
  # A host that is changing hands goes back by the plan that it began with.
  [[ -e $changing_hands ]] || make_current "$nonce"
  write_claim
  take_hold "$nonce"
}

has_process_ended() { [[ ! -d $root/proc/$1 ]]; }

# NAME...: with the kubelet stopped. Open watches would hold kubeadm's API server for a minute.
end_static_pods() {
  local name id task_pid pids=()
  for name; do
    for id in $(list_unlinked_containers "$name"); do
      find_task
      if [[ $task_pid ]]; then pids+=("$task_pid"); fi
    done
  done
  ((${#pids[@]} > 0)) || return 0
  kill -s TERM "${pids[@]}" 2>/dev/null || true
  for task_pid in "${pids[@]}"; do
    timeout=8 until_deadline "$* to stop" has_process_ended "$task_pid" || kill -s KILL "$task_pid" 2>/dev/null || true
    await "$* to stop" has_process_ended "$task_pid"
  done
}

begin_changing_hands() {
  put_live "$recover_unit"
  systemctl enable --no-reload kubestrap-recover 2>/dev/null
  sync -f "$root/etc"
  : | write_atomically "$changing_hands"
  sync "$state"
}

# Our kubelet's first start would otherwise clear which CPUs and memory the running pods hold.
keep_managers_state() {
  local line
  while read -r line; do
    [[ $line =~ ^(CPU|MEMORY)_MANAGER_SETTINGS=\"(.*)\"$ ]] || continue
    echo "${BASH_REMATCH[2]}" >"$root${setting[kubelet_data]}/${BASH_REMATCH[1],,}_manager_state.settings"
  done <"$generation/files${setting[kubelet_credentials]}/environment.env"
}

# kubeadm's kubelet starts the way to the API that ours needs.
take_worker() {
  local service
  for service in "${services[@]}"; do [[ $service == kubelet ]] || swap_files "$service"; done
  wait_healthy kube-api-proxy
  systemctl stop kubelet
  # It writes another, for the certificate that it has.
  rm "$root${setting[kubelet_kubeconfig]}"
  swap_files kubelet
}

start_our_kubelet() {
  local service
  install -D -m 644 /dev/null "$root$kubeadms_drop_in"
  keep_managers_state
  systemctl daemon-reload
  systemctl is-enabled --quiet kubelet || systemctl enable --no-reload kubelet 2>/dev/null
  say "Restarting kubelet"
  systemctl start kubelet || true
  wait_healthy kubelet
  if is_control_plane; then
    wait_healthy kube-apiserver
    # That ends its back-off.
    systemctl restart kubelet
  fi
  for service in $(services_of_kind unit pod check); do wait_healthy "$service"; done
}

take_from_kubeadm() {
  make_current "$nonce"
  consult_alone
  if is_control_plane; then refuse_to_cost_quorum; take_snapshot; fi
  save_kubeadms_files
  prepare_system
  begin_changing_hands
  on_failure=undo_adoption
  : >"$state/joined"
  find_changes
  begin_journal
  if is_control_plane; then take_control_plane; else take_worker; fi
  start_our_kubelet
  fact disturbed-pods yes 2>/dev/null || true
  consult after
  commit_journal
  sync -f "$root/etc" "$state"
  rm "$changing_hands"
  on_failure=true
}

# Also at boot, where nothing may be waited for.
return_to_kubeadm() {
  load_plan "$state/current"
  stop_watch
  stop_backups
  systemctl stop kubelet || true
  # shellcheck disable=SC2046
  end_static_pods $(services_of_kind pod)
  if is_control_plane; then systemctl disable --no-reload --now etcd 2>/dev/null || true; fi
  restore_kubeadms_files
  systemctl daemon-reload
  systemctl start --no-block kubelet
}

await_kubeadms_services() {
  await "kubeadm's kubelet" probe_http http://127.0.0.1:10248/healthz
  is_control_plane || return 0
  api_server=https://$(with_port "$address" 6443) await "kubeadm's API server" kubectl get --raw /readyz --request-timeout 5s
}

undo_adoption() {
  say "Rolling back"
  return_to_kubeadm
  await_kubeadms_services
  say "$node is kubeadm's again, and healthy. Correct the cause, and run pulumi up."
}

give_back() {
  load_plan "$state/current"
  if has_joined; then
    if is_control_plane && [[ ! -e $changing_hands ]] && is_healthy etcd; then refuse_to_cost_quorum; fi
    say "Giving $node back to kubeadm"
    begin_changing_hands
    return_to_kubeadm
    await_kubeadms_services
  fi
  if is_control_plane; then (clear_records_if_last) || say "The roles and labels of kubestrap may still be in the cluster."; fi
}

# What `roll` does first on a host that is on trial.
change_hands() {
  if [[ -e $changing_hands ]]; then
    return_to_kubeadm
    await_kubeadms_services
  fi
  load_staged_plan
  if [[ ${setting[adoption]-} != give-back ]]; then
    has_joined || take_from_kubeadm
  elif has_joined; then
    consult_alone
    give_back
    consult after
  else
    give_back
  fi
}
