# shellcheck shell=bash
# Tries the way from a control plane to each new worker.

note_blocked_worker() {
  local blocked
  blocked=$(blocked_ports "$2" 10250/tcp ${tunnel_port:+"$tunnel_port/udp"})
  [[ -z $blocked ]] || echo "- $1 at $2 cannot be reached from $node on $blocked. Open that between nodes."
}

# Before new workers get their tokens. One that has registered may listen on the tunnel's port by now.
refuse_blocked_workers() {
  local entry found started=0
  if is_skipped firewall; then return; fi
  found=$(for entry in "${new_workers[@]}"; do
    ((++started <= 32)) || wait -n || true
    [[ ${node_ip[${entry% *}]-} == "${entry#* }" ]] || note_blocked_worker "${entry% *}" "${entry#* }" &
  done)
  [[ -z $found ]] || fail "No new worker was let in:" "$(sort <<<"$found")" \
    "If one is off, make it paused or lost. If this check is wrong for your network, name it in skipChecks: firewall."
}
