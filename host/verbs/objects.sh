# shellcheck shell=bash
# Applies the cluster's own objects, and a bootstrap token for each worker that is waiting for one.

# Called by the payload: NODE ADDRESS GENERATION SECRET. The Secret lacks its expiry, which is counted from now.
token() {
  local name=$1 expiry
  # The roster has seen this node since it asked.
  [[ ${node_generation[$name]-} != "$3" ]] || return 0
  if [[ ${node_ready[$name]-} == True && ${node_ip[$name]} != "$2" ]]; then
    fail "$name still runs at ${node_ip[$name]}. Turn that host off, or give the new one a name of its own." \
      "Before renaming it, run as root on $2: bash /var/lib/kubestrap/program erase"
  fi
  expiry=$(date -u -d "+$token_hours hours" +%FT%TZ)
  objects+=$'\n'${4/@EXPIRATION@/$expiry}
}

verb_objects() {
  begin_cluster_command
  read_nodes
  tokens
  extend_inventory
  apply "the cluster's objects" "$objects"
}
