# shellcheck shell=bash
# A NodePool's `objects` and `roster`, and their delete. They run on a control plane, and touch only what the pool owns.

# Sets $last_output to the id of the pool that has this name, if any does.
read_pool_id() {
  await "the API" kubectl --namespace kube-system get configmap "kubestrap-$owner" --request-timeout 20s --ignore-not-found \
    --output 'jsonpath={.data.id}'
}

begin_pool_command() {
  is_ours || fail "This host is no longer $node of the pool's cluster. Run pulumi up in the cluster's stack, and then here."
  load_plan "$state/current"
  inventory_key+=/$pool_id
  read_pool_id
  [[ ${last_output:-$pool_id} == "$pool_id" ]] ||
    fail "The cluster already has a pool named ${owner#pool.}, from another stack. Give this one another name." \
      "If that stack's state is lost, run: kubectl --namespace kube-system delete configmap kubestrap-$owner"
}

verb_pool_objects() {
  begin_pool_command
  read_nodes
  if [[ $pool_token ]] && ! command -v openssl >/dev/null; then
    fail "Control planes need openssl to approve the certificates of hosts that join by userData. Install it on each."
  fi
  refuse_blocked_workers
  tokens
  extend_inventory
  apply "the pool's objects" "$objects"$'\n'"$pool_token"
}

verb_pool_roster() {
  local expected=()
  local -A wanted_generation=() wanted_taints=() wanted_object=()
  begin_pool_command
  expected_nodes
  extend_inventory
  wait_for_staged_nodes
  [[ $pool_token ]] || delete_tokens
  update_nodes
  remove_departed
  prune_objects
  report_ready
}

verb_pool_teardown() {
  local -A wanted_object=()
  is_ours || return 0
  load_plan "$state/current"
  read_pool_id
  [[ $last_output == "$pool_id" ]] || return 0
  inventory_key+=/$pool_id inventory=() paused=() pool_token=''
  delete_tokens
  read_nodes
  remove_departed
  extend_inventory
  prune_objects
  await "etcd to answer" etcdctl del "$inventory_key"
}
