# shellcheck shell=bash
# A host may outlive its Node: after a restore, a time as `lost`, or `kubectl delete node`.

has_node() { [[ $(own_node "${setting[local_api]}" '' 2>&1 >/dev/null) != *'error: 404'* ]]; }

# A kubelet registers only when it starts, and one that has just started is about to.
register_if_missing() {
  if timeout=10 until_deadline "$node to register" has_node; then return; fi
  say "Restarting kubelet, as $node is not registered"
  systemctl restart kubelet
}

own_pod_ranges() {
  read_json "$(own_node "${setting[local_api]}" '')"
  [[ ${json[.spec.podCIDRs.0]-} ]] || fail "the Node has none"
  echo "${json[.spec.podCIDRs.0]}${json[.spec.podCIDRs.1]+ ${json[.spec.podCIDRs.1]}}"
}

# A new Node may get another pod range, and containerd writes the pod network's configuration only once.
follow_pod_range() {
  local network=$root${setting[pod_network]} service
  [[ ${setting[pod_network]} ]] || return 0
  if [[ ! -e $network ]]; then
    is_containerd_ours || write_pod_network
    return
  fi
  await "a pod range for $node" own_pod_ranges
  [[ $(<"$network") != *"\"${last_output%% *}\""* ]] || return 0
  say "Restarting the pods of $node, which has another pod range now"
  systemctl stop kubelet
  stop_pods
  remove_leftovers "${setting[pod_network_leftovers]}"
  remove_links
  is_containerd_ours || write_pod_network
  systemctl restart containerd
  systemctl start kubelet
  for service in $(services_of_kind unit pod check); do wait_healthy "$service"; done
}
