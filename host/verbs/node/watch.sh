# shellcheck shell=bash
# Runs beside the kubelet, and stops this host if a later one has taken its name. Its files stay, so it can join anew.
# It also puts back rules that a flush took, says which emptyDirs hold files, and on a control plane runs the approver and tends etcd.

step_down() {
  say "Another host has joined as $node, so this one stops. To remove its files and keys, run: bash $state/program erase"
  stop_backups
  systemctl disable --now kubelet 2>/dev/null || true
  stop_pods
  if is_control_plane; then
    systemctl disable --now etcd 2>/dev/null || true
    retire_etcd_data
  fi
  forget_kubelet_certificate
  rm -f "$state"/{starting,joined}
}

verb_watch() {
  local listener=''
  read_claim
  node=${claim[node]} address=${claim[identity]##* }
  while sleep 10; do
    # A change may have brought another generation, with another program.
    [[ $own_generation -ef $state/current ]] || exec /bin/bash "$state/program" watch
    load_plan "$own_generation"
    # As jobs, whose failure ends nothing.
    if is_control_plane && has_self_joining_pool; then approve_serving_certificates & wait $! || true; fi
    if is_control_plane; then tend_etcd_when_due; fi
    { admit_own_pods && restore_host_ports; } & wait $! || true
    if [[ $listener ]] && kill -0 "$listener" 2>/dev/null; then continue; fi
    listener=''
    if ! has_joined || ! read_own_metadata resourceVersion=0; then continue; fi
    # A control plane goes on asking, as its own API server falls silent once its member is removed.
    if ! is_control_plane && [[ -z $(own_annotation "$volumes_asked_key") ]]; then await_own_change & listener=$!; fi
    answer_for_volumes
    is_superseded || continue
    if is_control_plane && is_established; then continue; fi
    take_lock
    load_plan "$state/current"
    step_down
    return
  done
}
