# shellcheck shell=bash
# Pods' way through the host's own firewall. flannel appends its rules to iptables' FORWARD, which is enough where
# only that chain's policy drops, as under ufw and Docker.

# The name of our firewalld policy, and the comment on our iptables rule.
pods_rule=kubestrap-pods

# The iptables program for each of the pods' families.
filter_programs() {
  if [[ ${fixed[network.podCidrs]} == *.* ]]; then echo "iptables"; fi
  if [[ ${fixed[network.podCidrs]} == *:* ]]; then echo "ip6tables"; fi
}

# Whether these rules name pods, and so may let them through.
names_pods() { [[ $1 == *"${fixed[network.podCidrs]%%,*}"* || $1 == *cni0* || $1 == *cni[+*]* || $1 == *FLANNEL-FWD* ]]; }

# RULES CHAIN: prints the first rule that stops every packet there, unless one about pods comes first.
first_full_stop() {
  local rule
  while read -r rule; do
    if names_pods "$rule" || [[ $rule =~ ^-A\ [^\ ]+\ -j\ (ACCEPT|RETURN)$ ]]; then return; fi
    [[ $rule =~ ^-A\ [^\ ]+\ (-m\ comment\ --comment\ (\"[^\"]*\"|[^\ ]+)\ )?-j\ ([^\ ]+) ]] || continue
    if [[ ${BASH_REMATCH[3]} == DROP || ${BASH_REMATCH[3]} == REJECT ]]; then echo "$rule" && return; fi
    first_full_stop "$1" "${BASH_REMATCH[3]}" | grep . && return
  done < <(grep -e "^-A $2 " <<<"$1")
  return 0
}

list_iptables_stops() {
  local program rule other=-legacy
  for program in $(filter_programs); do
    rule=$(first_full_stop "$("$program" -w 5 -S 2>/dev/null)" FORWARD)
    [[ -z $rule ]] || echo "The $program rule \"$rule\" stops pods' packets. Remove it, or first accept those from and to ${fixed[network.podCidrs]}."
  done
  # flannel writes to the backend that the host's iptables has, and the other's policy holds too.
  if [[ $(iptables --version 2>/dev/null) == *legacy* ]]; then other=-nft; elif ! grep -qs filter "$root/proc/net/ip_tables_names"; then return; fi
  if [[ $("iptables$other" -w 5 -S FORWARD 2>/dev/null) == '-P FORWARD DROP'* ]]; then
    echo "iptables$other drops pods' packets, and is not the host's iptables. Run: iptables$other -P FORWARD ACCEPT"
  fi
}

# In nftables, no table can accept what another drops.
list_nftables_stops() {
  local first second third table chain stop=$'policy drop|\n\\s*(counter[a-z0-9 ]* )?(drop|reject)'
  while read -r first second third; do
    case $first in
      table) table="$second ${third% *}" ;;
      chain) chain=$second ;;
      type)
        [[ $third == 'hook forward '* && ! "$table $chain" =~ ^(ip6?\ filter\ FORWARD|bridge\ .*)$ ]] || continue
        [[ $table != ip6* || ${fixed[network.podCidrs]} == *:* ]] || continue
        [[ $table != 'inet firewalld' ]] || is_stopped firewalld || continue
        if [[ $(nft list chain "$table" "$chain") =~ $stop ]] && ! names_pods "$(nft list table "$table")"; then
          echo "The nftables chain \"$table $chain\" stops pods' packets. In it, first accept those from and to ${fixed[network.podCidrs]}."
        fi
        ;;
    esac
  done < <(nft list chains 2>/dev/null)
}

lacks_firewalld_policy() { ! is_stopped firewalld && [[ $(firewall-cmd --get-active-policies) != *"$pods_rule"* ]]; }

# ARGUMENT...: without what NetworkManager and Docker put back by themselves.
firewalld_settings() { firewall-cmd "$@" --list-all-zones | grep -E '^\s+((services|ports|protocols|sources|forward-ports): \S|rule )' || true; }

check_forwarding() {
  [[ ${setting[pod_network]} ]] || return 0
  if lacks_firewalld_policy && [[ $(firewalld_settings | tr ' ' '\n' | sort) != "$(firewalld_settings --permanent | tr ' ' '\n' | sort)" ]]; then
    echo "firewalld must reload to let pods through, and its saved settings are not those in force. Run: firewall-cmd --runtime-to-permanent"
  fi
  if is_claimed; then return; fi
  list_iptables_stops
  list_nftables_stops
}

# It reads a new policy's file only in a reload, and applies no policy between interfaces that no zone names. So the
# pods' ranges are named in the default zone, where they would fall anyway.
open_firewalld() {
  local range
  [[ ${setting[pod_network]} ]] && ! is_stopped firewalld || return 0
  if lacks_firewalld_policy; then say "Reloading firewalld" && firewall-cmd --quiet --reload; fi
  for range in ${fixed[network.podCidrs]//,/ }; do
    if firewall-cmd --get-zone-of-source "$range" >/dev/null 2>&1; then continue; fi
    firewall-cmd --quiet --permanent --add-source "$range"
    firewall-cmd --quiet --add-source "$range"
  done
}

# PROGRAM ACTION PORT: a node's own pods come from their own addresses, and not from a node's. They call the API through
# its Service, and metrics-server calls the kubelet.
own_pods_rule() {
  local through=()
  [[ $3 != 6443 ]] || through=(-m conntrack --ctstate DNAT)
  "$1" -w 5 "$2" INPUT -i cni0 -p tcp --dport "$3" "${through[@]}" -m comment --comment "$pods_rule" -j ACCEPT
}

admit_own_pods() {
  local program rules port ports=(10250)
  [[ ${setting[pod_network]} ]] || return 0
  if is_control_plane; then ports+=(6443); fi
  for program in $(filter_programs); do
    rules=$("$program" -w 5 -S INPUT 2>/dev/null) && [[ $rules =~ DROP|REJECT|ufw ]] || continue
    for port in "${ports[@]}"; do grep -q -e "--dport $port .*$pods_rule" <<<"$rules" || own_pods_rule "$program" -I "$port"; done
  done
}

close_to_pods() {
  local program port range
  for program in iptables ip6tables; do
    for port in 6443 10250; do own_pods_rule "$program" -D "$port" 2>/dev/null || true; done
  done
  [[ ${setting[pod_network]} ]] && ! is_stopped firewalld || return 0
  for range in ${fixed[network.podCidrs]//,/ }; do
    firewall-cmd --quiet --permanent --remove-source "$range" || true
    firewall-cmd --quiet --remove-source "$range" || true
  done
  # Its file goes too, and this spares a reload.
  firewall-cmd --quiet --policy "$pods_rule" --remove-ingress-zone ANY || true
}
