# shellcheck shell=bash
# When a node moves to another host, Pulumi can no longer reach the earlier one. That watches its Node, and steps down.

# On each Node: "TIME ADDRESS INSTANCE" of the last host to join under its name.
incarnation_key=kubestrap/incarnation
watch_unit=kubestrap-watch

incarnation_patch() { printf '{"metadata":{"annotations":{"%s":"%s"}}}' "$incarnation_key" "$*"; }

joined_at() { stat -c %Y "$state/joined"; }

start_watch() {
  ! is_stopped "$watch_unit" || systemd-run --quiet --no-block --collect --unit "$watch_unit" --property Restart=on-failure \
    --property RestartSec=30 /bin/bash "$state/program" watch 2>/dev/null || true
}

stop_watch() { is_stopped "$watch_unit" || systemctl stop "$watch_unit" 2>/dev/null || true; }

# By its certificate, as another node may have the address by now.
kubelet_answers() {
  curl -q --silent --noproxy '*' --max-time 3 --output /dev/null --cacert "$root${setting[ca_bundle]}" \
    --connect-to "::$(with_port "${node_ip[$1]}" 10250)" "https://$1:10250/"
}

has_stepped_down() { ! kubelet_answers "$1"; }

# A host that has just died is still Ready, and its pods would never stop.
drain_if_alive() { if [[ ${node_ready[$1]} == True ]] && kubelet_answers "$1"; then drain_node "$1" "$2"; fi; }

delete_node() {
  say "Removing $1"
  await "$1 to be deleted" kubectl delete node "$1" --ignore-not-found --request-timeout 20s
  unset "node_ready[$1]"
}

# NAME ADDRESS INSTANCE. Needs `read_nodes`.
is_node_of_earlier_host() {
  local which
  [[ ${node_ready[$1]+registered} && ${node_ip[$1]} ]] || return
  read -r _ _ which <<<"${node_incarnation[$1]}"
  [[ ${node_ip[$1]} != "$2" ]] || are_other_instances "$which" "$3"
}

# NAME ADDRESS INSTANCE: makes way for a new host, which gets a new Node.
retire_earlier_worker() {
  is_node_of_earlier_host "$@" || return 0
  if [[ ${node_ip[$1]} != "$2" ]] && kubelet_answers "$1"; then
    drain_if_alive "$1" "It stays on its earlier host."
    await "the Node $1" kubectl patch node "$1" --request-timeout 20s --patch "$(incarnation_patch "$(date +%s)" "$2" "$3")"
    until_deadline "the earlier $1 to step down" has_stepped_down "$1" ||
      fail "$1 still runs at ${node_ip[$1]}. Turn that host off, and run pulumi up."
  fi
  delete_node "$1"
}

# Its kubelet uses its own API server, so it is cut off once its member is removed. After a restore no API may serve yet.
retire_earlier_control_plane() {
  local api_server=${etcd_endpoint%:*}:6443
  kubectl get --raw /readyz --request-timeout 5s >/dev/null 2>&1 || return 0
  read_nodes
  is_node_of_earlier_host "$node" "$address" "$instance" || return 0
  [[ ${node_ip[$node]} == "$address" ]] || drain_if_alive "$node" "It stays on its earlier host."
  delete_node "$node"
}

# own_node SERVER QUERY CURL_ARGUMENT...
own_node() {
  curl -q --fail --silent --show-error --noproxy '*' --max-time 3 --cacert "$root${setting[ca_bundle]}" \
    --cert "$root${setting[kubelet_certificate]}" "${@:3}" "$1/api/v1/nodes/$node?$2"
}

# A restore may bring back an older host's record, so only a later one counts.
is_superseded() {
  local server servers=("${setting[local_api]}") pattern="\"$incarnation_key\": ?\"([0-9]+) ([^ \"]+)"
  if [[ -e $state/peers ]]; then mapfile -t -O 1 servers <"$state/peers"; fi
  for server in "${servers[@]}"; do
    last_output=$(own_node "$server" resourceVersion=0 2>/dev/null \
      --header 'Accept: application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1') || continue
    [[ $last_output =~ $pattern && ${BASH_REMATCH[2]} != "$address" ]] && ((BASH_REMATCH[1] > $(joined_at)))
    return
  done
  return 1
}

# Whom a control plane can ask once its own API server has no etcd.
note_peers() {
  local peer
  for peer in "${peers[@]}"; do echo "https://$(with_port "$peer" 6443)"; done >"$state/peers"
}
