# shellcheck shell=bash
# The first delete when a whole cluster goes: lets its hosts be reset. With no quorum, nothing holds them back anyway.

unmark_nodes() {
  local api_server servers=("${setting[local_api]}")
  if [[ -e $state/peers ]]; then mapfile -t -O 1 servers <"$state/peers"; fi
  for api_server in "${servers[@]}"; do
    kubectl annotate nodes --request-timeout 20s --selector kubestrap/owner=cluster "$roster_key-" >/dev/null 2>&1 && return
  done
  return 1
}

verb_teardown() {
  is_ours || return 0
  load_plan "$state/current"
  # Nothing runs this again, so one slow answer must not leave the hosts held.
  local timeout=$((timeout < 20 ? timeout : 20))
  until_deadline "etcd to answer" etcdctl del "$established_key" || {
    say "etcd has no quorum, so the teardown was not recorded."
    return
  }
  until_deadline "the API" unmark_nodes || say "No API server answers, so the Nodes keep their marks."
}
