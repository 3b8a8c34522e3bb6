# shellcheck shell=bash
# Reports what the host runs, for the driver to judge a change by. No key leaves the host.

encoded() { printf %s "$1" | base64 -w 0; }

# "NAME FATE" for each voter. It asks this member alone, which answers without a quorum unless it has restarted since.
list_voters() {
  local id fate
  has_etcd_data && read_members --consistency s 2>/dev/null || return 0
  for id in "${members[@]}"; do
    [[ ${member_is_learner[$id]} == false ]] || continue
    is_outgoing "$id" || fate=stays
    echo "${member_name[$id]} $fate"
  done
}

verb_survey() {
  local file
  is_ours && [[ -e $state/current ]] && ! is_kubeadms || return 0
  load_plan "$state/current"
  fact kubernetes-version "$(encoded "${setting[kubernetes_version]}")"
  if has_joined; then fact joined yes; fi
  if [[ -e $generation/keyrings ]]; then fact keyrings "$(base64 -w 0 "$generation/keyrings")"; fi
  if is_control_plane; then
    fact etcd-version "$(encoded "${setting[etcd_version]}")"
    if is_restore_pending; then fact restore-pending yes; else fact voters "$(list_voters | base64 -w 0)"; fi
  else
    file=$generation/files${setting[kubelet_credentials]}/server.crt
    if [[ -s $file && -s ${file%.crt}.key ]]; then fact serving-certificate "$(base64 -w 0 "$file")"; fi
  fi
}
