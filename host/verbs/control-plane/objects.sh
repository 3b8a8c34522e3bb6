# shellcheck shell=bash
# Applies the cluster's own objects, and a bootstrap token for each worker that is waiting for one.

# Called by the payload: NODE GENERATION SECRET, and ADDRESS INSTANCE if the host may be new. The Secret lacks its
# expiry, which is counted from now.
token() {
  local expiry
  if [[ ${node_owner[$1]:-$owner} != "$owner" ]]; then
    fail "The cluster already has a node $1, which belongs to ${node_owner[$1]/#cluster/its own program}. Give this one another name."
  fi
  # The roster has seen this node since it asked.
  [[ ${node_generation[$1]-} != "$2" ]] || return 0
  if (($# > 3)) && [[ ${node_owner[$1]-} == "$owner" ]]; then retire_earlier_worker "$1" "$4" "$5"; fi
  expiry=$(date -u -d "+$token_hours hours" +%FT%TZ)
  objects+=$'\n'${3/@EXPIRATION@/$expiry}
}

verb_objects() {
  begin_cluster_command
  refuse_older_api_servers "$cluster_version"
  if is_rotating pki.kubernetesCa; then await "the CAs to be published" is_ca_published; fi
  read_nodes
  refuse_blocked_workers
  tokens
  extend_inventory
  begin_handovers
  [[ " ${iptables_addons[*]} " == *' kube-proxy '* ]] || let_kube_proxy_catch_up
  apply "the cluster's objects" "$objects"
  wait_for_virtual_ip
}
