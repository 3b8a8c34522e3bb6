# shellcheck shell=bash
# How a control plane enters an existing etcd cluster: as a learner, which counts for nothing until it has caught up.

working_peer() {
  local peer
  for peer in "${peers[@]}"; do
    if answers "https://$peer:2379"; then
      echo "https://$peer:2379"
      return
    fi
  done
  return 1
}

choose_peer() {
  if ((${#peers[@]} == 0)) || ! until_deadline "another control plane's etcd" working_peer; then
    fail "This host must join the cluster's etcd, and no other control plane answers on port 2379 with a quorum." \
      "A second cluster is never founded. Bring the others back or open the port; to start afresh, run pulumi destroy."
  fi
  etcd_endpoint=$last_output
}

# etcd takes no learner while it has another, or while it misses a member.
remove_obstacles() {
  local id
  read_members
  for id in "${members[@]}"; do
    if [[ ${member_name[$id]} == "$node" ]] && answers "${member_client[$id]}"; then
      fail "$node still runs at ${member_client[$id]}. Turn that host off, or give the new one a name of its own."
    elif [[ ${member_peer[$id]} == "$(peer_url "$address")" || ${member_name[$id]} == "$node" ]]; then
      remove_member "$id"
    elif [[ ${member_is_learner[$id]} == true ]] && is_marked "$id"; then
      remove_member "$id"
    fi
  done
}

# Sets $own_member, to nothing if there is none.
find_own_member() {
  local id url
  url=$(peer_url "$address")
  own_member=
  read_members || return
  for id in "${members[@]}"; do if [[ ${member_peer[$id]} == "$url" ]]; then own_member=$id; fi; done
}

ensure_learner() {
  find_own_member || return
  [[ $own_member ]] || etcdctl member add "$node" --learner --peer-urls "$(peer_url "$address")"
}

add_learner() {
  local id list=
  if is_established; then take_snapshot; fi
  remove_obstacles
  mark_member
  await "etcd to accept a new member, which it does only while all others are up" ensure_learner
  find_own_member
  member_name[$own_member]=$node
  for id in "${members[@]}"; do list+=,${member_name[$id]:-$id}=${member_peer[$id]}; done
  write_membership existing "${list#,}"
}

ensure_voter() {
  find_own_member || return
  [[ $own_member ]] || fail "this host is no longer a member"
  [[ ${member_is_learner[$own_member]} == false ]] || etcdctl member promote "$own_member"
}

promote_learner() {
  until_deadline "etcd to catch up" ensure_voter ||
    fail "etcd has not caught up after $timeout s. Open port 2380 between control planes." "$(service_log etcd)"
}

# Succeeds only if this host is then no member.
withdraw_learner() {
  find_own_member || return
  [[ $own_member ]] || return 0
  [[ ${member_is_learner[$own_member]} == true ]] && remove_member "$own_member"
}
