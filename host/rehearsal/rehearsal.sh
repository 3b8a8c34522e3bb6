# shellcheck shell=bash
# Before a control plane changes, runs its new components on a copy of the cluster's data.

notice() {
  say "$1"
  notices+=$1$'\n'
}

# Prints what is short. The copy takes about what the live processes do.
find_shortage() {
  local pid service needed=0 free size
  for service in etcd kube-apiserver kube-controller-manager kube-scheduler; do
    if is_running "$service"; then needed=$((needed + $(sed -n 's/^VmRSS:\s*\([0-9]*\).*/\1/p' "$root/proc/$pid/status"))); fi
  done
  free=$(sed -n 's/^MemAvailable:\s*\([0-9]*\).*/\1/p' "$root/proc/meminfo")
  needed=$((needed / 1024 + 256)) free=$((free / 1024))
  ((free >= needed)) || echo "$needed MiB of memory, and $node has $free free"
  size=$(stat -c %s "$root${setting[etcd_data]}/member/snap/db")
  needed=$(((3 * size >> 20) + 2 * etcd_least_mib)) free=$((($(stat -f -c '%a * %S' "$state")) >> 20))
  ((free >= needed)) || echo "$needed MiB in $state, which has $free free"
}

run_rehearsal() {
  load_plan "$1"
  start_scratch_etcd
  : >"$scratch/has-begun"
  rehearse_api_server
  if [[ $to_restart == *" kube-controller-manager "* || $to_restart == *" kube-scheduler "* ]]; then rehearse_controllers; fi
}

# GENERATION: sets $failure, if it fails. As a job, since `||` would turn off the stop at the first error.
rehearse_generation() {
  failure=''
  run_rehearsal "$1" >"$scratch/outcome" 2>&1 &
  wait $! || failure=$(sed '/^Waiting up to/d' "$scratch/outcome" | grep . || echo "It gave no reason.")
  stop_scratch_cluster
}

# API servers count the requests since they started.
name_removed_apis() {
  local api_server minor used pattern
  minor=$(minor_of "${setting[kubernetes_version]}")
  [[ $(minor_of "$(current_setting kubernetes_version)") -lt $minor ]] || return 0
  pattern='s/^apiserver_requested_deprecated_apis.group="([^"]*)",removed_release="1\.'$minor'",resource="([^"]*)".*version="([^"]*)".*/\2.\3.\1/p'
  used=$(for api_server in "$address" "${peers[@]}"; do
    api_server=https://$(with_port "$api_server" 6443)
    kubectl get --raw /metrics --request-timeout 10s 2>/dev/null | sed -nE "$pattern" || true
  done | sed 's/\.$//' | sort -u)
  [[ -z $used ]] || notice "Kubernetes 1.$minor removes these APIs, which clients still use: ${used//$'\n'/, }. The audit log names the clients."
}

judge_failed_rehearsal() {
  local of_change=$failure
  if [[ ! -e $scratch/has-begun ]]; then
    notice "The change is not rehearsed, as $node cannot run a copy of etcd: ${failure##*$'\n'}"
  elif [[ $failure == *'network is unreachable'* ]]; then
    notice "The rehearsal on $node could not finish, as the control plane calls something over the network."
  else
    rehearse_generation "$state/current"
    [[ $failure ]] || fail "The new control plane failed its rehearsal on $node, on a copy of the cluster's data." "$of_change" \
      "Correct or revert the change. If the rehearsal is wrong, name it in skipChecks: rehearsal."
    notice "The rehearsal on $node failed, and so does that of the settings that run now. It is not held against the change."
  fi
}

rehearse_change() {
  local pid shortage failure
  has_joined && [[ $is_canary ]] && ! is_skipped rehearsal || return 0
  find_restarts
  [[ $to_restart =~ \ kube-(apiserver|controller-manager|scheduler)\  ]] && is_healthy etcd && is_healthy kube-apiserver || return 0
  name_removed_apis
  shortage=$(find_shortage)
  if [[ $shortage ]]; then
    notice "The change is not rehearsed, as that needs ${shortage//$'\n'/; and }."
    return
  fi
  say "Rehearsing the new control plane on a copy of the cluster's data"
  install -d -m 700 "$scratch"
  if ! save_snapshot "$scratch/etcd.db"; then
    notice "The change is not rehearsed, as etcd gives no snapshot: $last_output"
    return
  fi
  rehearse_generation "$generation"
  if [[ $failure ]]; then judge_failed_rehearsal; fi
}

rehearse() {
  local notices=''
  end_rehearsal
  rehearse_change
  end_rehearsal
  if [[ $notices ]]; then fact notices "$(printf %s "$notices" | base64 -w 0)"; fi
}
