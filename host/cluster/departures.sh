# shellcheck shell=bash
# Removes the Node of a host that has left the program, or that another replaces.

# By its certificate, as another node may have the address by now.
kubelet_answers() {
  curl -q --silent --noproxy '*' --max-time 3 --output /dev/null --cacert "$root${setting[ca_bundle]}" \
    --connect-to "::$(with_port "${node_ip[$1]}" 10250)" "https://$1:10250/"
}

has_stepped_down() { ! kubelet_answers "$1"; }

# A host that has just died is still Ready, and its pods would never stop.
is_alive() { [[ ${node_ready[$1]} == True ]] && kubelet_answers "$1"; }

drain_if_alive() {
  if is_alive "$1"; then consents=$(consents_for "$1") drain_node "$1" ask_for_filled_volumes "$2"; fi
}

delete_node() {
  say "Removing $1"
  await "$1 to be deleted" kubectl delete node "$1" --ignore-not-found --request-timeout 20s
  unset "node_ready[$1]"
}

# NAME ADDRESS INSTANCE. Needs `read_nodes`.
is_node_of_earlier_host() {
  local which
  [[ ${node_ready[$1]+registered} && ${node_ip[$1]} ]] || return
  read -r _ _ which <<<"${node_incarnation[$1]}"
  [[ ${node_ip[$1]} != "$2" ]] || are_other_instances "$which" "$3"
}

# NAME ADDRESS INSTANCE: makes way for a new host, which gets a new Node.
retire_earlier_worker() {
  is_node_of_earlier_host "$@" || return 0
  if [[ ${node_ip[$1]} != "$2" ]] && kubelet_answers "$1"; then
    drain_if_alive "$1" "It stays on its earlier host."
    await "the Node $1" kubectl annotate node "$1" --request-timeout 20s --overwrite "$incarnation_key=$(date +%s) $2 $3"
    until_deadline "the earlier $1 to step down" has_stepped_down "$1" ||
      fail "$1 still runs at ${node_ip[$1]}. Turn that host off, and run pulumi up."
  fi
  delete_node "$1"
}

# Its kubelet uses its own API server, so it is cut off once its member is removed. After a restore no API may serve yet.
retire_earlier_control_plane() {
  local api_server=${etcd_endpoint%:*}:6443
  kubectl get --raw /readyz --request-timeout 5s >/dev/null 2>&1 || return 0
  read_nodes
  is_node_of_earlier_host "$node" "$address" "$instance" || return 0
  [[ ${node_ip[$node]} == "$address" ]] || drain_if_alive "$node" "It stays on its earlier host."
  delete_node "$node"
}

# Fills $departed with our Nodes that the program lacks or has lost. Needs `read_nodes`.
find_departed() {
  local name kept=" ${active_nodes[*]%% *} ${paused[*]} "
  departed=()
  for name in "${registered[@]}"; do
    if [[ ${node_owner[$name]} != "$owner" || $kept == *" $name "* ]]; then continue; fi
    # No roster knows a host that joined by itself.
    if [[ -z $joins_itself || ${node_generation[$name]} ]]; then departed+=("$name"); fi
  done
}

remove_departed() {
  local name departed
  find_departed
  refuse_lossy_removals "${departed[@]}"
  for name in "${departed[@]}"; do
    drain_if_alive "$name" "It stays in the cluster."
    delete_node "$name"
  done
}
