# shellcheck shell=bash
# Makes the cluster's nodes and etcd members those of the program, and waits until they can run pods.

# Called by the payload: NAME GENERATION TAINTS NODE_OBJECT METADATA_HASH.
expect_node() {
  expected+=("$1")
  wanted_generation[$1]=$2 wanted_taints[$1]=$3 wanted_object[$1]=$4 wanted_hash[$1]=$5
}

# Only nodes that were staged in this run: one that is down for its own reasons must not stop a change elsewhere.
wait_for_staged_nodes() {
  local name waiting=()
  read_nodes
  # The user's own network may come only after this command.
  [[ $has_pod_network == true ]] || return 0
  for name in "${expected[@]}"; do
    if [[ ${node_generation[$name]-} != "${wanted_generation[$name]}" && ${node_ready[$name]-} != True ]]; then waiting+=("node/$name"); fi
  done
  ((${#waiting[@]} > 0)) || return 0
  say "Waiting up to $timeout s for ${#waiting[@]} nodes to be Ready"
  # A Node that has yet to register fails the wait at once.
  until_deadline "the nodes to register" kubectl wait --for condition=Ready --timeout "${timeout}s" "${waiting[@]}" ||
    fail "Not every node is Ready after $timeout s:" "$last_output" "See why with: kubectl describe nodes"
  read_nodes
}

# Taints are one list, which controllers write too, so ours are changed singly and remembered in an annotation.
update_taints() {
  local name=$1 taint missing=()
  [[ ${node_taints[$name]} != "${wanted_taints[$name]}" ]] || return 0
  for taint in ${node_taints[$name]}; do
    if [[ " ${wanted_taints[$name]} " != *" $taint "* ]]; then kubectl taint node "$name" "$taint-" >/dev/null 2>&1 || true; fi
  done
  for taint in ${wanted_taints[$name]}; do
    if [[ " ${node_live_taints[$name]} " != *" ${taint/=:/:} "* ]]; then missing+=("$taint"); fi
  done
  ((${#missing[@]} == 0)) || await "the taints of $name" kubectl taint --overwrite node "$name" "${missing[@]}"
}

update_nodes() {
  local name documents=
  for name in "${expected[@]}"; do
    # Applying to a Node that is not there would make an empty one.
    [[ ${node_ready[$name]+registered} ]] || continue
    update_taints "$name"
    # Left by a removal that was interrupted, and then taken back.
    if [[ ${node_live_taints[$name]} == *node.kubernetes.io/unschedulable:* ]]; then remove_our_cordon "$name"; fi
    [[ ${node_generation[$name]} != "${wanted_generation[$name]}" || ${node_hash[$name]} != "${wanted_hash[$name]}" ]] || continue
    documents+=${wanted_object[$name]}$'\n'
  done
  apply "the nodes' labels" "$documents"
}

delete_tokens() {
  await "used tokens to be deleted" kubectl --namespace kube-system delete secrets --wait=false \
    --selector "kubestrap/owner=$owner" --field-selector type=bootstrap.kubernetes.io/token
}

report_ready() {
  local name
  for name in "${expected[@]}"; do if [[ ${node_ready[$name]-} == True ]]; then fact "ready.$name" yes; fi; done
}

# The first of its pods that is not ready, which is seldom the one that kubectl would choose.
describe_addon() {
  local pod
  pod=$(kubectl --namespace kube-system get pods --no-headers --output wide | grep -m 1 -E "^${1#*/}-\S+ +0/") || pod=''
  if [[ $pod ]]; then
    echo "$pod"
    kubectl --namespace kube-system events --for "pod/${pod%% *}" --types Warning --no-headers | tail -n 3
  fi
  pod=${pod%% *}
  kubectl --namespace kube-system logs "${pod:-$1}" --tail 10
}

# wait_for_addon ADDON KUBECTL_ARGUMENT...
wait_for_addon() {
  if [[ ${paused[*]} || " ${node_ready[*]} " == *' False '* || " ${node_ready[*]} " == *' Unknown '* ]]; then
    say "Not waiting for $1, as some nodes are paused or not Ready."
    return
  fi
  say "Waiting up to $timeout s for $1"
  kubectl --namespace kube-system "${@:2}" "$1" --timeout "${timeout}s" >/dev/null 2>&1 ||
    fail "$1 is not running after $timeout s. See: kubectl --namespace kube-system describe $1" \
      "$(describe_addon "$1" 2>&1 | redact)"
}

# Any earlier, both replicas would land on one node, and hang on a connection that kube-proxy cannot yet serve.
start_dns() {
  [[ -z $service_proxy_probe ]] || until_deadline "kube-proxy on $node" probe_http "$service_proxy_probe" || true
  apply "the DNS server" "$late_objects"
}

# A new Deployment serves with one replica. An update must reach them all, or a bad one would pass for good.
wait_for_dns() {
  local addon until=(wait --for condition=Available)
  if is_established; then until=(rollout status); fi
  for addon in "${late_addons[@]}"; do wait_for_addon "$addon" "${until[@]}"; done
}

verb_roster() {
  local addon expected=()
  local -A wanted_generation=() wanted_taints=() wanted_object=() wanted_hash=()
  begin_cluster_command
  expected_nodes
  extend_inventory
  # Nodes may need some of these to be Ready, while others may need Ready nodes.
  [[ -z $manifests ]] || apply_once "$manifests" 2>/dev/null || true
  wait_for_staged_nodes
  start_dns
  delete_tokens
  update_nodes
  remove_departed
  remove_outgoing
  for addon in "${network_addons[@]}"; do wait_for_addon "$addon" rollout status; done
  end_handovers
  wait_for_dns
  apply "the manifests" "$manifests"
  prune_objects
  finish_rotations
  await "etcd to answer" etcdctl put "$established_key" yes
  report_ready
}
