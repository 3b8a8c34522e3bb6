# shellcheck shell=bash
# The rules of pods' hostPorts. The portmap plugin writes them once, as a pod starts, so we ask it again after a flush.

# The runtime's record of each running pod that has some.
list_port_mappings() {
  local record id records=("$root"/var/lib/cni/results/kubestrap-*-eth0)
  [[ ${setting[port_mapper]-} ]] && ((${#records[@]} > 0)) || return 0
  while read -r record; do
    id=${record%-eth0} id=${id##*-}
    if [[ -e $tasks/$id ]]; then echo "$id $record"; fi
  done < <(grep -lsF '"portMappings":[{' "${records[@]}")
}

# COMMAND ID RECORD. The record holds all of the plugin's input, under other names.
map_ports() {
  local input
  input=$(<"$3") input=${input/'"capabilityArgs":'/'"runtimeConfig":'} input=${input/'"result":'/'"prevResult":'}
  echo "{\"cniVersion\":\"1.0.0\",\"name\":\"kubestrap\",\"type\":\"portmap\",${input#?}" |
    PATH=$PATH:$root${setting[borrowed_tools]} CNI_COMMAND=$1 CNI_CONTAINERID=$2 CNI_IFNAME=eth0 CNI_NETNS=/nonexistent CNI_PATH=/ \
      "$root${setting[port_mapper]}" >/dev/null
}

list_port_rules() {
  iptables -w 5 -t nat -S CNI-HOSTPORT-DNAT
  ip6tables -w 5 -t nat -S CNI-HOSTPORT-DNAT
  nft list table ip cni_hostport
  nft list table ip6 cni_hostport
  return 0
} 2>/dev/null

restore_host_ports() {
  local id record rules mappings
  mappings=$(list_port_mappings)
  # With neither, nothing on the host can flush them.
  [[ $mappings ]] && command -v iptables nft >/dev/null || return 0
  rules=$(list_port_rules || true)
  while read -r id record; do
    [[ $rules == *"$id"* ]] || { say "Restoring the host ports of the sandbox $id" && map_ports ADD "$id" "$record"; }
  done <<<"$mappings"
}

# A pod that is killed would leave its ports leading nowhere.
release_host_ports() {
  local id record
  while read -r id record; do map_ports DEL "$id" "$record" 2>/dev/null || true; done < <(list_port_mappings)
}

check_host_ports() {
  [[ ${setting[pod_network]} ]] && ! is_containerd_ours && ! is_claimed || return 0
  command -v iptables nft >/dev/null || echo "Pods with a hostPort need iptables or nft here. Install the package iptables or nftables."
}
