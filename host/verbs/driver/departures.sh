# shellcheck shell=bash
# Looks at the nodes that will leave or move, before any host changes. Each drain looks again, so with no API this passes.

verb_departures() {
  refuse_others_hosts
  has_joined || return 0
  load_plan "$state/current"
  kubectl get --raw /readyz --request-timeout 3s >/dev/null 2>&1 || return 0
  read_nodes
  refuse_lossy_departures
}
