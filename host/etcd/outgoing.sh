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

# As `judgeMembership` does in a preview. It asks this member alone, which answers without a quorum unless it has restarted since.
check_members() {
  local id name fate voters=0 outgoing=() only_removes=yes voting=' '
  if ! is_control_plane || ! has_etcd_data || is_restore_pending || ! read_members --consistency s 2>/dev/null; then return; fi
  for id in "${members[@]}"; do
    [[ ${member_is_learner[$id]} == false ]] || continue
    voters=$((voters + 1)) voting+="${member_name[$id]} "
    is_outgoing "$id" || continue
    outgoing+=("${member_name[$id]}")
    [[ $fate == removed ]] || only_removes=''
  done
  for name in "${!wanted_state[@]}"; do [[ $voting == *" $name "* || ${wanted_state[$name]} == lost ]] || only_removes=''; done
  if [[ -z $only_removes ]] && ((${#outgoing[@]} * 2 > voters)); then
    echo "${outgoing[*]}: ${#outgoing[@]} of $voters control planes would be replaced or lost at once, and etcd needs a majority" \
      "to stay. Change fewer in each pulumi up. If they are gone for good, set etcd.restore, or pause the rest to destroy the cluster."
  fi
}
