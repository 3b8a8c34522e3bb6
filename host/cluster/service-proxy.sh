# shellcheck shell=bash
# An API server that stops takes its address out of the Service `kubernetes`, and kube-proxy in nftables mode empties its chain.
# A kube-proxy that is replaced before it has seen the address return keeps that chain empty for good.

# The longest that its watch waits to reconnect.
reconnect_seconds=65

would_replace_kube_proxy() {
  local wanted live format='jsonpath={.metadata.generation}'
  wanted=$(grep -F '"kind":"DaemonSet"' <<<"$objects" | grep -F '"name":"kube-proxy"') &&
    live=$(kubectl --namespace kube-system get daemonset kube-proxy --request-timeout 20s --output "$format") &&
    wanted=$(kubectl apply --server-side --force-conflicts --field-manager kubestrap --validate=false --dry-run=server \
      --request-timeout 20s --filename - --output "$format" <<<"$wanted") &&
    [[ $wanted != "$live" ]]
}

# ADDRESS TIME: whether kube-proxy there says that it has written no rule since. Each family has its own time.
has_older_rules() {
  local report latest
  report=$(curl -q --silent --noproxy '*' --max-time 1 "http://$(with_port "$1" 10256)/healthz") || return
  read_json "$report"
  latest=$(printf '%s\n' "${json[.status.IPv4.lastUpdated]-}" "${json[.status.IPv6.lastUpdated]-}" | sort | tail -n 1)
  [[ $latest ]] || return
  (($(date -d "$latest" +%s) < $2))
}

# Needs `read_nodes`.
let_kube_proxy_catch_up() {
  local changed name announced=''
  changed=$(kubectl --namespace default get endpointslice kubernetes --request-timeout 20s --show-managed-fields \
    --output 'jsonpath={.metadata.managedFields[0].time}' 2>/dev/null) || return 0
  changed=$(date -d "$changed" +%s)
  is_recent "$changed" && would_replace_kube_proxy 2>/dev/null || return 0
  for name in "${registered[@]}"; do
    while is_recent "$changed" && has_older_rules "${node_ip[$name]}" "$changed"; do
      [[ $announced ]] || say "Waiting up to $reconnect_seconds s for kube-proxy to find the API server again"
      announced=yes
      sleep 1
    done
  done
}

is_recent() { (($(printf '%(%s)T') < $1 + reconnect_seconds)); }
