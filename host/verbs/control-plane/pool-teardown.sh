# shellcheck shell=bash
# A NodePool's delete. It runs on a control plane, and touches only what the pool owns.

# RESOURCE NAMESPACE SELECTOR: a line of an inventory. A copy of an object has its labels, but not the name that they were made from.
delete_recorded() {
  local names name
  names=$(kubectl get "$1" --namespace "$2" --selector "$3" --request-timeout 20s --output name) || return
  for name in $names; do
    [[ $(printf %s "$1 $2 ${name#*/}" | sha256sum) == "${3#*=}"* ]] || continue
    kubectl delete "$name" --namespace "$2" --request-timeout 20s --ignore-not-found --wait=false || return
  done
}

# Last first, so that the pool's name is given up at the end.
delete_pool_objects() {
  local lines index resource namespace selector
  await "etcd to answer" etcdctl get "$inventory_key/$pool_id" --print-value-only
  mapfile -t lines <<<"$last_output"
  for ((index = ${#lines[@]} - 1; index >= 0; index--)); do
    read -r resource namespace selector <<<"${lines[index]}"
    if [[ $selector == kubestrap/object=* ]]; then await "a $resource to be deleted" delete_recorded "$resource" "$namespace" "$selector"; fi
  done
  await "etcd to answer" etcdctl del "$inventory_key/$pool_id"
}

# It is also the delete of `objects`, for a first `up` that got no further. Replacing that must take nothing down.
verb_pool_teardown() {
  is_ours || return 0
  load_plan "$state/current"
  await "the API" kubectl --namespace kube-system get configmap "kubestrap-$owner" --request-timeout 20s --ignore-not-found \
    --output 'jsonpath={.data.id}'
  [[ $last_output == "$pool_id" ]] || return 0
  active_nodes=() paused=()
  await "etcd to answer" etcdctl get "$established_key/$pool_id" --print-value-only
  [[ $is_teardown || $last_output != *yes ]] || return 0
  read_nodes
  remove_departed
  await "the pool's tokens to be deleted" kubectl --namespace kube-system delete secrets --wait=false \
    --selector "kubestrap/owner=$owner" --field-selector type=bootstrap.kubernetes.io/token
  await "etcd to answer" etcdctl del "$established_key/$pool_id"
  delete_pool_objects
}
