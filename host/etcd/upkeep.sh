# shellcheck shell=bash
# Defragments etcd and clears its alarms. A full etcd grants no lock, so each member works out from the same figures whose turn it is.

# etcd's own default, which some releases report as 0.
usual_quota=$((2 << 30))

least_gain=$((100 << 20))

# Fills the _of tables by member id, and sets $own_id, $leader and $revision. Fails unless all members answer.
read_sizes() {
  local status index=0 at id
  declare -gA size_of=() used_of=() quota_of=()
  status=$(etcdctl endpoint status --cluster --write-out json 2>/dev/null) || return
  read_json "$status"
  own_id='' leader=${json[.0.Status.leader]-} revision=${json[.0.Status.header.revision]-}
  while at=.$index.Status id=${json[$at.header.member_id]-} && [[ $id ]]; do
    [[ ${json[$at.isLearner]-} != true && ${json[$at.leader]-} == "$leader" ]] || return
    size_of[$id]=${json[$at.dbSize]} used_of[$id]=${json[$at.dbSizeInUse]} quota_of[$id]=${json[$at.dbSizeQuota]-0}
    ((quota_of[$id] > 0)) || quota_of[$id]=$usual_quota
    if [[ ${json[.$index.Endpoint]} == "$(client_url "$address")" ]]; then own_id=$id; fi
    index=$((index + 1))
  done
  [[ $own_id && $leader ]]
}

# Half of its file is free, or a tenth when that nears the quota.
pays_to_defragment() {
  local size=${size_of[$1]} free=$((size_of[$1] - used_of[$1]))
  (((free >= least_gain && free * 2 >= size) || (size * 10 >= quota_of[$1] * 8 && free * 10 >= size)))
}

next_to_defragment() {
  local id
  for id in $(printf '%s\n' "${!size_of[@]}" | grep -vxF "$leader" | sort) "$leader"; do
    if pays_to_defragment "$id"; then echo "$id" && return; fi
  done
}

defragment() {
  local data=$root${setting[etcd_data]}
  (($(stat -f -c '%a * %S' "$data") > 2 * used_of[$own_id])) || fail "etcd cannot be defragmented, as $data is too full."
  say "Defragmenting etcd, which uses $((used_of[$own_id] >> 20)) of its $((size_of[$own_id] >> 20)) MiB"
  etcdctl --command-timeout 600s defrag >&2
}

# MEMBER KIND. Corruption leaves only with its member, and 0 stands for any.
is_cause_gone() {
  local id
  case $2 in
    NOSPACE) for id in "${!size_of[@]}"; do ((size_of[$id] * 10 <= quota_of[$id] * 9)) || return; done ;;
    CORRUPT) [[ $1 != 0 && -z ${size_of[$1]-} ]] ;;
    *) false ;;
  esac
}

# etcdctl clears all or none.
clear_stale_alarms() {
  local member kind
  while read -r member kind; do is_cause_gone "${member#*:}" "${kind#*:}" || return 0; done <<<"$1"
  say "Clearing etcd's alarms, as their cause is gone"
  etcdctl alarm disarm >&2
}

# An `up` that met a busy member would take it for one that is down.
is_up_recent() { [[ $(find "$state/generations" -maxdepth 1 -mmin -30) ]]; }

tend_etcd() {
  local alarms
  exec 9>"$(lock_file)"
  flock --nonblock 9 && alarms=$(etcdctl alarm list 2>/dev/null) || return 0
  if [[ -z $alarms ]] && is_up_recent; then return; fi
  read_sizes || return 0
  # Beside corruption, a member's files are left for whoever looks into it.
  if [[ $(next_to_defragment) == "$own_id" && $alarms != *CORRUPT* ]]; then defragment; fi
  [[ $alarms && $own_id == "$leader" ]] || return 0
  # The API server drops old revisions only while it can write.
  if [[ $alarms == *NOSPACE* ]]; then etcdctl --command-timeout 600s compaction --physical "$revision" >/dev/null 2>&1 || true; fi
  clear_stale_alarms "$alarms"
}

# As a job, whose failure ends nothing. A defragmentation that has failed is not soon tried again.
tend_etcd_when_due() {
  ((SECONDS >= ${upkeep_at-0})) || return 0
  tend_etcd &
  if wait $!; then upkeep_at=$((SECONDS + 30)); else upkeep_at=$((SECONDS + 3600)); fi
}
