# shellcheck shell=bash
# Empties a node through the eviction API, which respects disruption budgets. `kubectl drain` needs more rights than a
# worker has over its own Node and pods.

# The API records who set each field, which tells our cordon from anyone else's.
drain_manager=kubestrap-drain

# node_field NODE JSONPATH: sets $last_output.
node_field() {
  await "the Node $1" kubectl get node "$1" --request-timeout 20s --show-managed-fields --output "jsonpath=$2"
}

set_unschedulable() {
  await "the Node $1" kubectl patch node "$1" --request-timeout 20s --field-manager "$drain_manager" \
    --patch "{\"spec\":{\"unschedulable\":$2}}"
}

cordon() {
  node_field "$1" '{.spec.unschedulable}'
  [[ $last_output == *true ]] || set_unschedulable "$1" true
}

remove_our_cordon() {
  node_field "$1" '{.metadata.managedFields[*].manager}'
  if [[ " $last_output " == *" $drain_manager "* ]]; then set_unschedulable "$1" null; fi
}

# Those that a drain evicts. The annotations come last, as they may hold anything.
running_pods() {
  local pods safe='.metadata.annotations.cluster-autoscaler\.kubernetes\.io/safe-to-evict'
  local fields='pod|{.metadata.uid}|{.metadata.namespace}|{.metadata.name}|{.metadata.deletionTimestamp}'
  fields+="|{.metadata.ownerReferences[?(@.controller==true)].kind}|{.spec.volumes[?(@.emptyDir)].name}|{$safe}|{$safe-local-volumes}"
  pods=$(kubectl get pods --all-namespaces --request-timeout 20s --output "jsonpath={range .items[*]}$fields{\"\\n\"}{end}" \
    --field-selector "spec.nodeName=$1,status.phase!=Succeeded,status.phase!=Failed") || return
  sed -nE '/^([^|]*\|){5}(DaemonSet|Node)\|/d; s/^pod\|//p' <<<"$pods"
}

# evict UID NAMESPACE NAME
evict() {
  printf '{"apiVersion":"policy/v1","kind":"Eviction","metadata":{"name":"%s"},"deleteOptions":{"preconditions":{"uid":"%s"}}}' "$3" "$1" |
    kubectl create --request-timeout 20s --raw "/api/v1/namespaces/$2/pods/$3/eviction" --filename - >/dev/null
}

# NODE PODS: fails while any of those pods remain, and names them. One that tolerates the cordon may come back, and then stays.
evict_pods() {
  local pods uid space name deleted refusal remaining=''
  pods=$(running_pods "$1") || return
  while IFS='|' read -r uid space name deleted _; do
    [[ $name && $2 == *"$uid"* ]] || continue
    refusal=''
    [[ $deleted ]] || refusal=$(evict "$uid" "$space" "$name" 2>&1) || true
    echo "$space/$name: ${refusal:-it has not stopped}"
    remaining=yes
  done <<<"$pods"
  [[ $remaining ]] || return 0
  sleep 0.5
  return 1
}

controllers_renewed_at() {
  kubectl --namespace kube-system get lease kube-controller-manager --request-timeout 20s --ignore-not-found \
    --output 'jsonpath={.spec.renewTime}' 2>/dev/null
}

have_controllers_renewed() {
  local now
  sleep 0.5
  now=$(controllers_renewed_at) && [[ $now != "$1" ]]
}

# After their leader restarts, the controllers rest until its lease runs out, and Services would keep sending to evicted
# pods. With leader election turned off, the lease never changes.
wait_for_controllers() {
  local first
  first=$(controllers_renewed_at) && [[ $first ]] || return 0
  timeout=60 until_deadline "a controller-manager to lead" have_controllers_renewed "$first" || true
}

# drain_node NODE SURVEY REMEDY
drain_node() {
  local pods blocking
  say "Draining $1"
  cordon "$1"
  await "the pods of $1" running_pods "$1"
  pods=$last_output
  [[ $pods ]] || return 0
  # Pods may have come, or written, since the first look.
  blocking=$(list_pod_data "$1" "$pods" "$2")
  if [[ $blocking ]]; then remove_our_cordon "$1"; fi
  refuse_pod_data "$blocking" "$3"
  wait_for_controllers
  if timeout=$drain_timeout until_deadline "the pods to leave $1" evict_pods "$1" "$pods"; then return; fi
  blocking=$(tail -n 20 <<<"$last_output" | sed 's/Error from server ([A-Za-z]*): //' | redact)
  remove_our_cordon "$1"
  fail "$1 could not be drained within $drain_timeout s:" "$blocking" \
    "Make room for those pods, relax their disruption budget or raise rollout.drainTimeoutSeconds. $3"
}

needs_drain() {
  if [[ $drain != never ]] && is_moving_network; then return; fi
  case $drain in
    always) [[ $to_restart == *" kubelet "* || $to_restart == *" containerd "* ]] || is_changing drain_key ;;
    auto) is_changing drain_key ;;
    *) return 1 ;;
  esac
}

# A node that is unwell cannot stop its pods, and a cluster's only node has nowhere to send them.
drain_own_node() {
  last_output=''
  if [[ ${healthy_before[registration]-}${healthy_before[kube-apiserver]-} ]]; then
    node_field "$node" '{.status.conditions[?(@.type=="Ready")].status}'
  fi
  if [[ $last_output != *True ]]; then
    say "Not draining $node, as it is not Ready."
    return
  fi
  if is_control_plane && is_only_node; then return; fi
  : >"$state/cordoned"
  drain_node "$node" filled_volumes "Its files and services are as they were."
}

# For `stage`, so that every node is looked at before the first is drained. One that gets no answer is not drained.
refuse_lossy_drain() {
  local ready pods
  has_joined && [[ $drain != never ]] || return 0
  if [[ $drain == always ]]; then find_restarts; fi
  needs_drain || return 0
  ready=$(kubectl get node "$node" --request-timeout 5s --output 'jsonpath={.status.conditions[?(@.type=="Ready")].status}' 2>/dev/null) || return 0
  [[ $ready == True ]] && pods=$(running_pods "$node" 2>/dev/null) || return 0
  if is_control_plane && is_only_node; then return; fi
  refuse_pod_data "$(list_pod_data "$node" "$pods" filled_volumes)"
}

# The mark spares every other roll the question.
release_own_node() {
  [[ -e $state/cordoned ]] || return 0
  remove_our_cordon "$node"
  rm "$state/cordoned"
}
