# shellcheck shell=bash
# What the cluster's commands do with the API.

apply_documents() {
  kubectl apply --server-side --force-conflicts --field-manager kubestrap --validate=false --request-timeout 60s --filename - >/dev/null
}

apply_once() {
  local marked status=0
  marked=$(mark_origins "$1") || status=1
  [[ -z $marked ]] || echo "$marked" | apply_documents || return
  return "$status"
}

# Ends the wait at a refusal that no wait would change, and prints it.
apply_or_despair() {
  local output
  output=$(apply_once "$1" 2>&1) && return
  # A refusal may quote a Secret's value.
  sed -E -e 's/Invalid value: "([^"\\]|\\.)*"/Invalid value/g' -e 's/, got .*//' <<<"$output" | tail -n 10 | redact
  [[ $output == *' is invalid: '* || $output == *'failed to create typed patch'* ]]
}

# apply WHAT DOCUMENTS. A new API server may still lack its namespaces, and an object may need a definition or a webhook.
apply() {
  [[ $2 ]] || return 0
  await "the API to accept $1" apply_or_despair "$2"
  [[ -z $last_output ]] || fail "The API refuses $1:" "$last_output" "Correct that, and run pulumi up."
}

# Fills $registered with the names of all Nodes, and the node_ tables.
read_nodes() {
  local name owner ip ready staged taints incarnation config live hash
  local fields='{.metadata.name}|{.metadata.labels.kubestrap/owner}|{.status.addresses[?(@.type=="InternalIP")].address}'
  fields+='|{.status.conditions[?(@.type=="Ready")].status}'
  fields+='|{.metadata.annotations.kubestrap/generation}|{.metadata.annotations.kubestrap/taints}|{.metadata.annotations.kubestrap/incarnation}'
  fields+='|{.metadata.annotations.kubestrap/kubelet-config}|{range .spec.taints[*]}{.key}={.value}:{.effect} {end}'
  fields+='|{.metadata.annotations.kubestrap/metadata}'
  await "the list of nodes" kubectl get nodes --request-timeout 20s --output "jsonpath={range .items[*]}$fields{\"\\n\"}{end}"
  registered=()
  declare -gA node_owner=() node_ip=() node_ready=() node_generation=() node_taints=() node_incarnation=() node_live_taints=() node_pool=()
  declare -gA node_hash=()
  while IFS='|' read -r name owner ip ready staged taints incarnation config live hash; do
    [[ $name && $name != *' '* ]] || continue
    registered+=("$name")
    node_owner[$name]=$owner node_ip[$name]=${ip%% *} node_ready[$name]=$ready
    node_generation[$name]=$staged node_taints[$name]=$taints node_incarnation[$name]=$incarnation
    config=${config#kubelet-config-}
    node_live_taints[$name]=${live//=:/:} node_pool[$name]=${config%-*} node_hash[$name]=$hash
  done <<<"$last_output"
}

# Cluster commands may run on a control plane that had nothing staged in this run.
begin_cluster_command() {
  refuse_others_hosts
  load_plan "$state/current"
  if [[ -e $generation/keyrings && $(<"$generation/keyrings") != "$keyrings" ]]; then
    fail "This stack's keys are not those that $node runs on. If its state is older than the hosts, import the newest;" \
      "otherwise run pulumi up with no --target."
  fi
}

is_only_node() { read_nodes && ((${#registered[@]} <= 1)); }
