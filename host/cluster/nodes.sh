# shellcheck shell=bash
# The cluster's Nodes, for what removes one or approves its certificate.

# Fills $registered with the names of all Nodes, and the node_ tables.
read_nodes() {
  local name owner ip ready staged incarnation config
  local fields='{.metadata.name}|{.metadata.labels.kubestrap/owner}|{.status.addresses[?(@.type=="InternalIP")].address}'
  fields+='|{.status.conditions[?(@.type=="Ready")].status}|{.metadata.annotations.kubestrap/generation}'
  fields+='|{.metadata.annotations.kubestrap/incarnation}|{.metadata.annotations.kubestrap/kubelet-config}'
  await "the list of nodes" kubectl get nodes --request-timeout 20s --output "jsonpath={range .items[*]}$fields{\"\\n\"}{end}"
  registered=()
  declare -gA node_owner=() node_ip=() node_ready=() node_generation=() node_incarnation=() node_pool=()
  while IFS='|' read -r name owner ip ready staged incarnation config; do
    [[ $name && $name != *' '* ]] || continue
    registered+=("$name")
    config=${config#kubelet-config-}
    node_owner[$name]=$owner node_ip[$name]=${ip%% *} node_ready[$name]=$ready
    node_generation[$name]=$staged node_incarnation[$name]=$incarnation node_pool[$name]=${config%-*}
  done <<<"$last_output"
}

is_only_node() { read_nodes && ((${#registered[@]} <= 1)); }
