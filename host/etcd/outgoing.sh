# shellcheck shell=bash
# Compares etcd's members with the program's control planes. That a member cannot be reached never makes it outgoing.

# Sets $fate to removed, lost or replaced, and fails if the member stays.
is_outgoing() {
  local name=${member_name[$1]} which
  [[ ${member_mark[$1]} && ${#control_planes[@]} -gt 0 ]] || return
  read -r _ which <<<"${member_mark[$1]}"
  fate=${wanted_state[$name]-removed}
  [[ $fate != removed && $fate != lost ]] || return 0
  fate=replaced
  [[ ${member_peer[$1]} != "$(peer_url "${wanted_address[$name]}")" ]] || are_other_instances "$which" "${wanted_instance[$name]}"
}

# remove_outgoing [absent]: those that are down go first, as quorum would otherwise come to rest on them.
remove_outgoing() {
  local id fate down=() up=()
  await "etcd to answer" etcdctl get "$member_marks"
  read_members
  for id in "${members[@]}"; do
    is_outgoing "$id" || continue
    if ! answers "${member_client[$id]}"; then down+=("$id"); elif [[ ${1-} != absent ]]; then up+=("$id"); fi
  done
  if ((${#down[@]} + ${#up[@]} > 0)); then take_snapshot; fi
  for id in "${down[@]}" "${up[@]}"; do remove_member "$id"; done
}
