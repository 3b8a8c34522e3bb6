# shellcheck shell=bash
# A NodePool's nodes change in another stack, or never. Each notes on its Node what it knows of the cluster, and the
# cluster refuses a change that would leave one behind.

# KNOWN VERSION: prints what the program would take from such a node.
list_losses() {
  local ring name use at
  for at in "${wanted_address[@]}" none; do [[ -z $at || ,$1, != *",$at,"* ]] || break; done
  [[ $at != none ]] || echo "knows none of these control planes"
  (($(minor_of "${setting[kubernetes_version]}") - $(minor_of "$2") <= 3)) || echo "runs $2, which is too old for this version"
  while read -r ring name _ use; do
    [[ $1 == *"$ring/"* && $use == active && $1 != *"$ring/$name/"* ]] || continue
    echo "has yet to get $ring.keys.$name, so that cannot be activated"
  done <<<"$keyrings"
  while IFS=/ read -r ring name use; do
    if [[ $use == active && $keyrings != *"$ring $name "* ]]; then echo "still uses $ring.keys.$name"; fi
  done <<<"${1//,/$'\n'}"
}

# A node that is not Ready takes whatever it is given when it returns.
check_pools() {
  local nodes name its_pool ready version known loss
  local fields='{.metadata.name}|{.metadata.labels.kubestrap/owner}|{.status.conditions[?(@.type=="Ready")].status}'
  fields+='|{.status.nodeInfo.kubeletVersion}|{.metadata.annotations.kubestrap/knows}'
  is_control_plane && has_joined && ! is_restore_pending || return 0
  nodes=$(kubectl get nodes --request-timeout 3s --selector 'kubestrap/owner,kubestrap/owner!=cluster' \
    --output "jsonpath={range .items[*]}$fields{\"\\n\"}{end}" 2>/dev/null) || return 0
  while IFS='|' read -r name its_pool ready version known; do
    [[ $name ]] || continue
    [[ -z ${wanted_state[$name]-} ]] || echo "$name is a node of the pool ${its_pool#pool.}. Give the control plane another name."
    [[ $ready == True && $known ]] || continue
    list_losses "$known" "$version" | while read -r loss; do
      echo "A node of the pool ${its_pool#pool.} $loss. Put that back, and run pulumi up in the pool's stack first, or replace its hosts."
    done
  done <<<"$nodes" | sort -u
}
