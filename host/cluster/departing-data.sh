# shellcheck shell=bash
# What would be lost with the Nodes that leave or move to another host, as a control plane sees it.

# A Node that has left the program still names its pool. To call a host lost is to give up what it had.
consents_for() {
  local entry found=$consents
  for entry in "${pool_consents[@]}"; do if [[ ${entry%% *} == "${node_pool[$1]}" ]]; then found=$entry; fi; done
  if [[ " ${lost[*]} " == *" $1 "* ]]; then found="deleteUnmanagedPods deleteEmptyDirData"; fi
  echo "$found"
}

# NODE QUESTION
read_filled_volumes() {
  local answer
  sleep 0.5
  answer=$(kubectl get node "$1" --request-timeout 20s --output "jsonpath={.metadata.annotations.$volumes_filled_key}") || return
  [[ $answer == "$2 "* ]] && echo "${answer#"$2"}"
}

# The host looks every ten seconds.
ask_for_filled_volumes() {
  local question=$RANDOM$RANDOM$RANDOM
  kubelet_answers "$1" && kubectl annotate node "$1" --overwrite --request-timeout 20s "$volumes_asked_key=$question" >/dev/null &&
    timeout=40 until_deadline "$1 to look into its emptyDirs" read_filled_volumes "$1" "$question" && echo "$last_output"
}

list_data_of() {
  await "the pods of $1" running_pods "$1"
  consents=$(consents_for "$1") list_pod_data "$1" "$last_output" ask_for_filled_volumes
}

# NODE...: looks at them all before any is drained.
refuse_lossy_removals() {
  local found='' first
  for ((first = 1; first <= $#; first += 20)); do found+=$(for_each_at_once list_data_of "${@:first:20}")$'\n'; done
  refuse_pod_data "$(sed '/^$/d' <<<"$found" | sort)" "If a host is gone for good, put its node back with the state lost. No node was drained."
}

# For before anything changes. Needs `read_nodes`.
refuse_lossy_departures() {
  local entry name at which departed
  find_departed
  for entry in "${active_nodes[@]}"; do
    read -r name at which <<<"$entry"
    [[ ${node_owner[$name]-} == "$owner" && ${node_ip[$name]} != "$at" ]] || continue
    if is_node_of_earlier_host "$name" "$at" "$which" && is_alive "$name"; then departed+=("$name"); fi
  done
  refuse_lossy_removals "${departed[@]}"
}
