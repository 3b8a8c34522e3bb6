# shellcheck shell=bash
# An add-on that starts in iptables mode deletes its nftables rules before it has written others, and connections made
# in between would hang. So a second copy, which cannot delete them, writes the new ones first and stays until all have moved.

handover_label=kubestrap/handover

system_kubectl() { kubectl --namespace kube-system --request-timeout 20s "$@"; }

# SELECTOR: the Ready nodes on which such a pod is ready. Needs `read_nodes`.
nodes_running() {
  local listing name ready
  listing=$(system_kubectl get pods --selector "$1" \
    --output 'jsonpath={range .items[*]}{.spec.nodeName} {.status.conditions[?(@.type=="Ready")].status}{"\n"}{end}') || return
  while read -r name ready; do
    if [[ $ready == True && ${node_ready[$name]-} == True ]]; then echo "$name"; fi
  done <<<"$listing"
}

nodes_on_nftables() { nodes_running "k8s-app=$1,kubestrap/rules notin (iptables,ipvs)"; }

has_handover() {
  local old new lacking
  old=$(nodes_on_nftables "$1") && new=$(nodes_running "k8s-app=$1-handover") || return
  lacking=$(grep -vxFe "${new:-/}" <<<"$old") || true
  [[ -z $lacking ]] || fail "it has written no rules on ${lacking//$'\n'/, }"
}

begin_handovers() {
  local addon moving=()
  is_established || return 0
  for addon in "${iptables_addons[@]}"; do
    await "the pods of $addon" nodes_on_nftables "$addon"
    [[ $last_output ]] || continue
    say "Moving $addon from nftables to iptables"
    apply "the handover of $addon" "$(grep -F "\"$handover_label\":\"$addon\"" <<<"$handovers")"
    moving+=("$addon")
  done
  for addon in "${moving[@]}"; do
    until_deadline "$addon's iptables rules" has_handover "$addon" ||
      fail "$addon does not work in iptables mode: $last_output. Its nftables rules are still in force." \
        "Correct the cause, or keep that mode in its config." "$(describe_addon "daemonset/$addon-handover" 2>&1 | redact)"
  done
}

# One that was taken back has left rules, which its add-on deletes as it starts.
end_handovers() {
  local addon
  is_established || return 0
  await "the API" system_kubectl get daemonsets --selector "$handover_label" --output "jsonpath={.items[*].metadata.labels.$handover_label}"
  for addon in $last_output; do
    if [[ " ${iptables_addons[*]} " == *" $addon "* && $(nodes_on_nftables "$addon") ]]; then
      say "$addon-handover stays until $addon has moved on every node."
      continue
    fi
    await "$addon-handover to end" system_kubectl delete daemonsets,configmaps,secrets --selector "$handover_label=$addon" --cascade=foreground
    [[ " ${iptables_addons[*]} " == *" $addon "* ]] || system_kubectl rollout restart "daemonset/$addon" >/dev/null 2>&1 || true
  done
}
