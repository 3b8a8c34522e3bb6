# shellcheck shell=bash
# What the driver's `objects` and `roster` leave to a control plane. It may be one that had nothing staged in this run.

# By its lock, it also waits for whatever a killed run left going.
verb_begin_work() {
  if [[ $pool_id ]] && ! is_ours; then
    fail "This host is no longer $node of the pool's cluster. Run pulumi up in the cluster's stack, and then here."
  fi
  refuse_others_hosts
  load_plan "$state/current"
  fact etcd-alarms "$(etcd_alarms | base64 -w 0)"
  fact time "$(printf '%(%s)T')"
  fact ca-bundle "$(base64 -w 0 "$root${setting[ca_bundle]}")"
  if [[ -e $generation/keyrings ]]; then fact keyrings "$(base64 -w 0 "$generation/keyrings")"; fi
  if [[ ${setting[virtual_ip]-} ]]; then fact virtual-ip yes; fi
}

verb_retire_workers() {
  local entry name at which
  load_plan "$state/current"
  read_nodes
  for entry in "${active_nodes[@]}"; do
    read -r name at which <<<"$entry"
    retire_earlier_worker "$name" "$at" "$which"
  done
}

verb_remove_nodes() {
  load_plan "$state/current"
  read_nodes
  remove_departed
  [[ $pool_id ]] || remove_outgoing
}

# Those whose state has become `maintenance`. Their hosts may be off already.
verb_drain_nodes() {
  local name names=("${active_nodes[@]%% *}")
  load_plan "$state/current"
  read_nodes
  refuse_lossy_removals "${names[@]}"
  for name in "${names[@]}"; do
    drain_if_alive "$name" "It is not cordoned."
    cordon "$name"
  done
}

verb_await_virtual_ip() {
  load_plan "$state/current"
  wait_for_virtual_ip
}
