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
  inventory_key+=/$pool_id established_key+=/$pool_id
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
  # A payload of format 1 lists no nodes here.
  [[ -z $has_teardown ]] || refuse_lossy_departures
  refuse_blocked_workers
  tokens
  extend_inventory
  apply "the pool's objects" "$objects"$'\n'"$pool_token"
}

verb_pool_roster() {
  local expected=()
  local -A wanted_generation=() wanted_taints=() wanted_object=() wanted_hash=()
  begin_pool_command
  expected_nodes
  extend_inventory
  [[ -z $has_teardown ]] || await "etcd to answer" etcdctl put "$established_key" yes
  wait_for_staged_nodes
  [[ $pool_token ]] || delete_tokens
  update_nodes
  remove_departed
  prune_objects
  report_ready
}

# It is also the delete of `objects`, for a first `up` that got no further. Replacing that must take nothing down.
verb_pool_teardown() {
  is_ours || return 0
  load_plan "$state/current"
  read_pool_id
  [[ $last_output == "$pool_id" ]] || return 0
  inventory_key+=/$pool_id established_key+=/$pool_id inventory=() active_nodes=() paused=() pool_token=''
  await "etcd to answer" etcdctl get "$established_key" --print-value-only
  [[ $is_teardown || $last_output != *yes ]] || return 0
  read_nodes
  remove_departed
  delete_tokens
  await "etcd to answer" etcdctl del "$established_key"
  extend_inventory
  prune_objects
  await "etcd to answer" etcdctl del "$inventory_key"
}
