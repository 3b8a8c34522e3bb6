# shellcheck shell=bash
# How a control plane enters an existing etcd cluster: as a learner, which counts for nothing until it has caught up.

# working_peer ADDRESS...: prints the endpoint of the first that has a quorum.
working_peer() {
  local peer
  for peer; do
    if answers "$(client_url "$peer")"; then
      client_url "$peer"
      return
    fi
  done
  return 1
}

# The others are running by now, and need time only for an election.
choose_peer() {
  [[ -z ${etcd_endpoint-} ]] || return 0
  local limit=$((timeout < 40 ? timeout : 40))
  if ((${#peers[@]} == 0)) || ! timeout=$limit until_deadline "another control plane's etcd" working_peer "${peers[@]}"; then
    fail "This host must join the cluster's etcd, and no other control plane answers on port 2379 with a quorum." \
      "A second cluster is never founded. Put the earlier hosts back, or open the port. If most are gone for good, set etcd.restore."
  fi
  etcd_endpoint=$last_output
}

# etcd takes no learner while it has another, or while it misses a member.
remove_obstacles() {
  local id fate
  read_members
  for id in "${members[@]}"; do
    if [[ ${member_peer[$id]} == "$(peer_url "$address")" || ${member_name[$id]} == "$node" ]] ||
      [[ ${member_is_learner[$id]} == true && ${member_mark[$id]} ]] ||
      { is_outgoing "$id" && ! answers "${member_client[$id]}"; }; then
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
  if is_established; then
    take_snapshot
    retire_earlier_control_plane
  fi
  remove_obstacles
  mark_member
  until_deadline "etcd to accept a new member" ensure_learner ||
    fail "etcd takes no new member: ${last_output##*$'\n'}" \
      "It does only while all others are up. Bring back any that is down or paused, or set its state to lost."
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
  until_deadline "etcd to catch up" ensure_voter || fail "$(explain_lagging_etcd)"
}

# Succeeds only if this host is then no member.
withdraw_learner() {
  find_own_member || return
  [[ $own_member ]] || return 0
  [[ ${member_is_learner[$own_member]} == true ]] && remove_member "$own_member"
}

# "CLUSTER_ID REVISION" for each of these endpoints that answers, and then " learner" if it is one.
list_clusters() {
  etcd_endpoint=$1 etcdctl endpoint status --write-out fields 2>/dev/null |
    sed -nE '/^"ClusterID"/{s/.* //;h}; /^"Revision"/{s/.* //;H}; /^"IsLearner"/{s/.*true/learner/;s/.*false//;H;x;s/\n/ /gp}' || true
}

# For a host that has data. Sets $etcd_endpoint only if a peer must be asked whether it is still a voter: when its own
# etcd is silent or a learner, or was left behind by a restore, which raises the revision.
find_authority() {
  local peer own revision learner theirs their_revision listening=() endpoints=$own_etcd
  for peer in "${peers[@]}"; do is_closed "$(client_url "$peer")" || listening+=("$peer") endpoints+=,$(client_url "$peer"); done
  ((${#listening[@]} > 0)) || return 0
  theirs=$(list_clusters "$endpoints" | cut -d ' ' -f 1,3 | uniq -c)
  [[ ! $theirs =~ ^\ *$((${#listening[@]} + 1))\ [0-9]+\ ?$ ]] || return 0
  read -r own revision learner <<<"$(list_clusters "$own_etcd")"
  for peer in "${listening[@]}"; do
    read -r theirs their_revision _ <<<"$(list_clusters "$(client_url "$peer")")"
    [[ $theirs && (-z $own || $learner || ($theirs != "$own" && $their_revision -gt $revision)) ]] || continue
    if answers "$(client_url "$peer")"; then
      etcd_endpoint=$(client_url "$peer")
      return
    fi
  done
}
