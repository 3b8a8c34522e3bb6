# shellcheck shell=bash
# When a node moves to another host, Pulumi can no longer reach the earlier one. That watches its Node, and steps down.

# On each Node: "TIME ADDRESS INSTANCE" of the last host to join under its name.
incarnation_key=kubestrap/incarnation
# On each Node that the roster has seen, until the teardown.
roster_key=kubestrap/generation
watch_unit=kubestrap-watch
metadata_only='Accept: application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1'

joined_at() { stat -c %Y "$state/joined"; }

start_watch() {
  ! is_stopped "$watch_unit" || systemd-run --quiet --no-block --collect --unit "$watch_unit" --property Restart=on-failure \
    --property RestartSec=30 /bin/bash "$state/program" watch 2>/dev/null || true
}

stop_watch() { is_stopped "$watch_unit" || systemctl stop "$watch_unit" 2>/dev/null || true; }

# CURL_ARGUMENT...
as_node() {
  curl -q --fail --silent --show-error --noproxy '*' --max-time 3 --cacert "$root${setting[ca_bundle]}" \
    --cert "$root${setting[kubelet_certificate]}" "$@"
}

# own_node SERVER QUERY CURL_ARGUMENT...
own_node() { as_node "${@:3}" "$1/api/v1/nodes/$node?$2"; }

# read_own_metadata QUERY: fills $json, from the first API server that gives it.
read_own_metadata() {
  local server servers=("${setting[local_api]}")
  if [[ -e $state/peers ]]; then mapfile -t -O 1 servers <"$state/peers"; fi
  for server in "${servers[@]}"; do
    last_output=$(own_node "$server" "$1" 2>/dev/null --header "$metadata_only") || continue
    read_json "$last_output"
    return
  done
  return 1
}

# Ends once the Node is not as `read_own_metadata` last had it, or the API does not say. Until then it makes one request in five minutes.
await_own_change() {
  local event has_answered=yes version=${json[.metadata.resourceVersion]-}
  while [[ $has_answered ]]; do
    has_answered=
    while read -r event; do
      read_json "$event"
      [[ $version && ${json[.object.metadata.resourceVersion]-} == "$version" ]] || { kill $! 2>/dev/null; return; }
      has_answered=yes
    done < <(exec curl -q --fail --silent --no-buffer --noproxy '*' --max-time 310 --cacert "$root${setting[ca_bundle]}" \
      --cert "$root${setting[kubelet_certificate]}" --header "$metadata_only" \
      "${setting[local_api]}/api/v1/nodes?watch=1&resourceVersion=0&timeoutSeconds=300&fieldSelector=metadata.name%3D$node")
    sleep 1
  done
}

# own_annotation KEY. Needs `read_own_metadata`.
own_annotation() { echo "${json[.metadata.annotations.$1]-}"; }

# A restore may bring back an older host's record, so only a later one counts.
is_superseded() {
  local time at
  read -r time at _ <<<"$(own_annotation "$incarnation_key")"
  [[ $time =~ ^[0-9]+$ && $at && $at != "$address" ]] && ((time > $(joined_at)))
}
