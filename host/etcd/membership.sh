# shellcheck shell=bash
# etcd's membership. Members are told apart by peer URL, since one that has not started has no name.

# Marks the members that we added, by peer URL, with "NODE INSTANCE". No other member is ever removed.
member_marks=/kubestrap/members/

own_etcd=https://127.0.0.1:2379

etcdctl() {
  local endpoint=${etcd_endpoint:-$own_etcd} keys=$generation/files${setting[etcd_credentials]} tls=()
  [[ $endpoint == unix:* ]] || tls=(--cacert "$keys/ca.crt" --cert "$keys/server.crt" --key "$keys/server.key")
  "$generation/files${setting[bin]}/etcdctl" --endpoints "$endpoint" --dial-timeout 2s --command-timeout 3s "${tls[@]}" "$@"
}

etcdutl() { "$generation/files${setting[bin]}/etcdutl" "$@"; }

# etcdctl keeps trying a closed port until its deadline.
is_closed() {
  local keys=$generation/files${setting[etcd_credentials]} status=0
  curl -q --silent --noproxy '*' --max-time 0.5 --output /dev/null --cacert "$keys/ca.crt" --cert "$keys/server.crt" \
    --key "$keys/server.key" "$1/version" || status=$?
  ((status == 7))
}

is_established() { ! is_closed "${etcd_endpoint:-$own_etcd}" && [[ $(etcdctl get "$established_key" --print-value-only 2>/dev/null) ]]; }

peer_url() { echo "https://$(with_port "$1" 2380)"; }
client_url() { echo "https://$(with_port "$1" 2379)"; }

# Fills $members with ids, and the member_ tables. Takes etcdctl's flags.
read_members() {
  local listing marks id name peer client learner key mark
  local -A mark_at=()
  listing=$(etcdctl member list "$@") && marks=$(etcdctl get --prefix "$member_marks" "$@") || return
  while read -r key && read -r mark; do mark_at[${key#"$member_marks"}]=$mark; done <<<"$marks"
  members=()
  declare -gA member_name=() member_peer=() member_client=() member_is_learner=() member_mark=()
  while IFS=, read -r id _ name peer client learner; do
    members+=("$id")
    mark=${mark_at[$peer]-}
    member_name[$id]=${name:-${mark%% *}} member_peer[$id]=$peer member_client[$id]=$client
    member_is_learner[$id]=$learner member_mark[$id]=$mark
  done <<<"${listing// /}"
}

# A read needs a quorum. `endpoint health` would also fail for a member that is only out of space.
answers() { [[ $1 ]] && ! is_closed "$1" && etcd_endpoint=$1 etcdctl get health >/dev/null 2>&1; }

# Such as "NOSPACE", a line each.
etcd_alarms() { etcdctl alarm list 2>/dev/null | sed -n 's/.*alarm:\([A-Z]*\).*/\1/p' | sort -u; }

# An etcd that is out of space takes no write, and the roll that gives it more must pass.
mark_member() {
  local key
  key=$member_marks$(peer_url "$address")
  etcdctl put "$key" "$node $instance" >/dev/null || [[ $(etcdctl get "$key" --print-value-only 2>/dev/null) == "$node $instance" ]]
}

drop_member() {
  local output
  output=$(etcdctl member remove "$1" 2>&1) || [[ $output == *"member not found"* ]] || fail "${output##*$'\n'}"
}

# etcd itself refuses a removal that would cost quorum.
remove_member() {
  say "Removing the etcd member at ${member_peer[$1]}"
  await "etcd to let go of ${member_peer[$1]}" drop_member "$1"
  await "etcd to answer" etcdctl del "$member_marks${member_peer[$1]}"
}

# etcd reads these only while it has no data. They are no part of a generation, so that peers restart nothing.
write_membership() {
  printf '%s\n' "ETCD_INITIAL_CLUSTER=$2" "ETCD_INITIAL_CLUSTER_STATE=$1" "ETCD_INITIAL_CLUSTER_TOKEN=$cluster" |
    write_atomically "$root${setting[etcd_membership]}"
}

# A cluster with all its voters gets a short pause at worst. One that has lost some may have none to spare.
refuse_to_cost_quorum() {
  local id voters=0 healthy=0 down=()
  read_members
  for id in "${members[@]}"; do
    [[ ${member_is_learner[$id]} == false ]] || continue
    voters=$((voters + 1))
    if answers "${member_client[$id]}"; then healthy=$((healthy + 1)); else down+=("${member_name[$id]}"); fi
  done
  if ((healthy < voters && healthy - 1 <= voters / 2)); then
    fail "Restarting etcd here would cost quorum, as ${down[*]} cannot be reached. Bring it back, or set its state to lost."
  fi
}
