# shellcheck shell=bash
# Runs beside the kubelet, and stops this host if a later one has taken its name. Its files stay, so it can join anew.
# It also does the chores that need no `up`.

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

# every SECONDS FUNCTION: as a job, whose failure ends nothing.
every() {
  ((SECONDS >= ${due_at[$2]-0})) || return 0
  due_at[$2]=$((SECONDS + $1))
  "$2" &
  wait $! || true
}

do_chores() {
  if is_control_plane && has_self_joining_pool; then every 0 approve_serving_certificates; fi
  if is_control_plane; then tend_etcd_when_due; fi
  if is_control_plane && [[ ${setting[kms_sockets]-} ]]; then every 0 follow_kms_folders; fi
  every 0 admit_own_pods
  every 0 restore_host_ports
  every 3600 renew_certificates
  if [[ -d $root$policies_mark ]]; then every 0 clear_policy_rules; fi
  if [[ -e $root$metrics_files/tls.pem ]]; then every 60 publish_metrics; elif [[ -d $root$metrics_files ]]; then every 0 publish_metrics; fi
}

verb_watch() {
  local listener=''
  local -A due_at=()
  read_claim
  node=${claim[node]} address=${claim[identity]##* }
  while sleep 10; do
    # A change may have brought another generation, with another program.
    [[ $own_generation -ef $state/current ]] || exec /bin/bash "$state/program" watch
    load_plan "$own_generation"
    do_chores
    if [[ $listener ]] && kill -0 "$listener" 2>/dev/null; then continue; fi
    listener=''
    if ! has_joined || ! read_own_metadata resourceVersion=0; then continue; fi
    # A control plane goes on asking, as its own API server falls silent once its member is removed.
    if ! is_control_plane && [[ -z $(own_annotation "$volumes_asked_key") ]]; then await_own_change & listener=$!; fi
    answer_for_volumes
    if declare -F attend_if_asked >/dev/null; then attend_if_asked; fi
    is_superseded || continue
    if is_control_plane && is_established; then continue; fi
    take_lock
    load_plan "$state/current"
    step_down
    return
  done
}
