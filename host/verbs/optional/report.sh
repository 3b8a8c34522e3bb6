# shellcheck shell=bash
# For `kubestrap status` and `kubestrap drift`. Changes nothing, and prints no file's content but certificates.

row() { (IFS=$'\t' && echo "$*"); }

etcd_role() {
  read_json "$(etcdctl endpoint status --write-out json 2>/dev/null)"
  local member=${json[.0.Status.header.member_id]-} leader=${json[.0.Status.leader]-}
  if [[ -z $member ]]; then
    echo unreachable
  elif [[ ${json[.0.Status.isLearner]-} == true ]]; then
    echo learner
  else
    case $leader in "$member") echo leader ;; '') echo leaderless ;; *) echo follower ;; esac
  fi
}

backup_health() {
  if is_stopped "$backup_unit.timer" || systemctl is-failed --quiet "$backup_unit"; then echo unhealthy; else echo healthy; fi
}

report_certificates() {
  local path body
  while read -r path; do
    body=$(sed -n '/^-----BEGIN CERTIFICATE-----$/,/^-----END/p' "$root$path" | sed -e 1d -e '/^-----/,$d' | tr -d '\n')
    row certificate "$path" "$body"
  done < <(list_certificates)
  if [[ ${setting[issuer]-} ]] && ! command -v openssl >/dev/null; then row lacks openssl; fi
}

report_conditions() {
  local index=0
  read_json "$(own_node "${setting[local_api]}" '' 2>/dev/null)"
  while [[ ${json[.status.conditions.$index.type]-} ]]; do
    row condition "${json[.status.conditions.$index.type]}" "${json[.status.conditions.$index.status]}"
    index=$((index + 1))
  done
}

report_status() {
  local name pid
  for name in kubernetes containerd etcd; do
    if [[ ${setting[${name}_version]-} ]]; then row version "$name" "${setting[${name}_version]}"; fi
  done
  for name in $(services_of_kind unit pod check); do
    [[ ${kind_of[$name]} != check || ${probe_of[$name]} != nothing* ]] || continue
    if is_healthy "$name"; then row service "$name" healthy; else row service "$name" unhealthy; fi
  done
  if [[ ${setting[backup_schedule]-} ]]; then row service etcd-backup "$(backup_health)"; fi
  if [[ ${setting[etcd_version]-} ]]; then
    row etcd role "$(etcd_role)"
    for name in $(etcd_alarms); do row alarm "$name"; done
  fi
  if [[ ${setting[local_api]-} ]]; then report_conditions; fi
  report_certificates
}

report_rows() {
  local name
  name=$(readlink "$state/current")
  row generation name "${name##*/}"
  if [[ -e $state/journal || -e $state/journal.committed ]]; then row generation changing yes; fi
  if [[ $1 == drift ]]; then list_drift | sed 's/^/drift\t/'; else report_status; fi
}

# Takes `status` or `drift`.
verb_report() {
  local rows
  is_ours || fail "This host is not $node of this stack. $(claim_conflict)"
  load_plan "$state/current"
  rows=$(report_rows "$1" | base64 -w 0)
  fact report "$rows"
}
