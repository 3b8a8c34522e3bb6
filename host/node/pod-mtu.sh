# shellcheck shell=bash
# Pods' MTU: the one that was given, or else that of the node's link, less the tunnel's header.

# An address that is routed to the host may be on its loopback, which says nothing of the network.
link_mtu() {
  local name
  read -r _ name _ < <(ip -o address show to "$address") || true
  if [[ $(ip -o link show dev "$name" 2>/dev/null) =~ \ mtu\ ([0-9]{3,4})\  ]]; then echo "${BASH_REMATCH[1]}"; else echo 1500; fi
}

largest_pod_mtu() { echo $(($(link_mtu) - ${setting[tunnel_header]})); }

mtu_in() { json_at "$(<"$1")" .plugins.0.mtu; }

# MTU FILE: prints the file with it. The template may have words in its place.
with_mtu() {
  local text old
  text=$(<"$2") old=$(mtu_in "$2") || old=none
  text=${text/"\"mtu\": \"$old\""/"\"mtu\": $old"}
  echo "${text/"\"mtu\": $old"/"\"mtu\": $1"}"
}

check_mtu() {
  local largest
  [[ ${setting[pod_network]} ]] || return 0
  largest=$(largest_pod_mtu)
  if ((${setting[pod_mtu]:-0} > largest)); then
    echo "The link of $address leaves pods an MTU of $largest, and not ${setting[pod_mtu]}. Lower network.mtu, or remove it."
  elif [[ ${fixed[network.podCidrs]} == *:* ]] && ((largest < 1280)); then
    echo "The link of $address leaves pods an MTU of $largest, and IPv6 needs 1280. Raise the link's, or use IPv4 alone."
  fi
}

stage_pod_mtu() {
  local template=$generation/files${setting[pod_network_template]-} text
  [[ -f $template ]] || return 0
  text=$(with_mtu "${setting[pod_mtu]:-$(largest_pod_mtu)}" "$template")
  echo "$text" >"$template"
}

# Gives the live template's MTU to new pods, and to those that run. Any of those may end meanwhile.
follow_pod_mtu() {
  local network=$root${setting[pod_network]} mtu line link
  [[ -f $network && -f $root${setting[pod_network_template]} ]] || return 0
  mtu=$(mtu_in "$root${setting[pod_network_template]}")
  if [[ $(mtu_in "$network") != "$mtu" ]]; then
    say "Giving pods an MTU of $mtu"
    for link in ${setting[links]}; do ip link set "$link" mtu "$mtu" 2>/dev/null || true; done
    with_mtu "$mtu" "$network" | write_atomically "$network"
  fi
  while read -r line; do
    [[ $line != *" mtu $mtu "* && $line =~ ^[0-9]+:\ ([^@]+)@.*\ link-netns\ (cni-[^ ]+) ]] || continue
    ip -netns "${BASH_REMATCH[2]}" link set eth0 mtu "$mtu" 2>/dev/null && ip link set "${BASH_REMATCH[1]}" mtu "$mtu" 2>/dev/null || true
  done < <(ip -o link show master "${setting[links]%% *}" 2>/dev/null)
}
