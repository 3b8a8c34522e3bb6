# shellcheck shell=bash
# Moves a node between flannel and the user's pod network. flanneld runs on every node meanwhile, and carries both networks' packets.

# Holds the CNI's folder as it was, and the name of the generation that moves the node.
former_network=$state/journal.network
cni_configs=$root/etc/cni/net.d

is_moving_network() { [[ -e $state/current ]] && is_changing pod_network; }

network_label() {
  local network=other
  if [[ ${setting[pod_network]} ]]; then network=flannel; fi
  printf '"labels":{"kubestrap/pod-network":"%s"}' "$network"
}

# In the order in which containerd takes them.
list_network_files() {
  local path
  for path in "$cni_configs"/*; do if [[ $path =~ \.(conf|conflist|json)$ ]]; then echo "${path#"$root"}"; fi; done
}

check_network_move() {
  local path
  is_moving_network && [[ ${setting[pod_network]} ]] || return 0
  for path in "${paths[@]}"; do
    if [[ $root$path == "$cni_configs"/* && $path < ${setting[pod_network]} ]]; then echo "$path would keep pods on your network. Take it out of host.files."; fi
  done
}

# ID. Only the runtime can have the network's plugins undo their work, and hosts have no client for its CRI. The message is
# a gRPC frame with one field of 64 bytes.
stop_sandbox() {
  printf '\0\0\0\0\x42\x0a\x40%s' "$1" |
    curl -q --silent --max-time 30 --output /dev/null --http2-prior-knowledge --unix-socket "$root/run/containerd/containerd.sock" \
      --header 'Content-Type: application/grpc' --data-binary @- http://localhost/runtime.v1.RuntimeService/StopPodSandbox || true
  ctr tasks kill --signal KILL "$1" 2>/dev/null || true
}

# Ends the pods that a drain has left on the live network, and clears its bridge and leases. Leaves the kubelet stopped.
empty_pod_network() {
  local record id active
  systemctl stop kubelet
  for record in "$root"/var/lib/cni/results/*-eth0; do
    id=${record%-eth0} id=${id##*-}
    if [[ -e $tasks/$id ]]; then stop_sandbox "$id"; fi
  done
  ip link delete "${setting[links]%% *}" 2>/dev/null || true
  read -r active < <(list_network_files) || return 0
  read_json "$(<"$root$active")"
  ip link delete "${json[.plugins.0.bridge]-${json[.bridge]-}}" 2>/dev/null || true
  if [[ ${json[.name]-} =~ ^[[:alnum:]][[:alnum:]_.-]*$ ]]; then remove_trees "$root/var/lib/cni/networks/${json[.name]}"; fi
}

# Multus hands over to whichever network comes after it.
remove_other_networks() {
  local path files is_active=yes
  mapfile -t files < <(list_network_files)
  for path in "${files[@]}"; do
    if grep -q multus "$root$path"; then continue; fi
    if [[ ($is_active || $path < ${setting[pod_network]}) && $(others_among "$root$path") ]]; then rm "$root$path"; fi
    is_active=''
  done
}

leave_pod_network() {
  say "Moving $node to the other pod network"
  remove_trees "$former_network.partial"
  install -d -m 700 "$former_network.partial"
  cp -aT "$cni_configs" "$former_network.partial/files"
  echo "${generation##*/}" >"$former_network.partial/target"
  sync -f "$state"
  mv -T "$former_network"{.partial,}
  empty_pod_network
  if [[ ${setting[pod_network]} ]]; then remove_other_networks; else rm -f "$root$(current_setting pod_network)"; fi
}

# By the loaded plan, once containerd runs on it. The label brings the user's agent, or sends it away.
enter_pod_network() {
  if [[ ${setting[pod_network]} && ! -e $root${setting[pod_network]} ]]; then write_pod_network; fi
  until_deadline "$node to name its network" patch_own_node "{\"metadata\":{$(network_label)}}" || true
  systemctl start kubelet || true
}

# Once the journal is finished: puts the CNI's folder back, unless the move was committed.
settle_network_files() {
  local path
  [[ -d $former_network ]] || return 0
  if [[ ! $state/current -ef $state/generations/$(<"$former_network/target") ]]; then
    for path in "$cni_configs"/*; do [[ -e $former_network/files/${path##*/} || -d $path ]] || rm "$path"; done
    cp -aT "$former_network/files" "$cni_configs"
    sync -f "$cni_configs"
  fi
  mv -T "$former_network"{,.partial}
  remove_trees "$former_network.partial"
}

# After a move that was killed, on a host that stayed up.
abandon_network_move() {
  [[ -d $former_network ]] || return 0
  load_plan "$state/current"
  empty_pod_network
  return_to_pod_network
}

return_to_pod_network() {
  settle_network_files
  systemctl daemon-reload
  if is_containerd_ours; then systemctl restart containerd || true; fi
  enter_pod_network
}

# The other network's routes to other nodes, where flannel has a better one.
remove_shadowed_routes() {
  local range family route
  [[ ${setting[pod_network]} ]] || return 0
  for range in ${fixed[network.podCidrs]//,/ }; do
    family=-$(family_of "$range")
    while read -ra route; do
      [[ ${route[*]} != *flannel* && $(ip "$family" route show "${route[0]}" 2>/dev/null | head -n 1) == *flannel* ]] || continue
      ip "$family" route delete "${route[@]}" || true
    done < <(ip "$family" route show root "$range")
  done
}

# Its links stay, and still take what other nodes send.
stop_routing_through_flannel() {
  local link
  for link in ${setting[links]#* }; do ip -4 route flush dev "$link" && ip -6 route flush dev "$link"; done 2>/dev/null || true
}

clear_flannel() {
  local link
  for link in ${setting[links]#* }; do ip link delete "$link" 2>/dev/null || true; done
  remove_trees "$root/run/flannel"
}
