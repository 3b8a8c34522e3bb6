# shellcheck shell=bash
# The name servers that pods get. To a pod, one on the host's loopback is the pod itself.

loopback_server='^\s*nameserver\s+(127\.|::1\b|0\.0\.0\.0|::ffff:127\.)'

# Where local caches list the servers behind them.
upstream_resolvers=(/run/systemd/resolve/resolv.conf /run/NetworkManager/no-stub-resolv.conf /run/dnsmasq/resolv.conf)

names_loopback() { grep -Eqs "$loopback_server" "$root$1"; }

without_loopback() { grep -Esv "$loopback_server" "$root$1" || true; }

names_reachable_server() { grep -Eq '^\s*nameserver\s' <<<"$(without_loopback "$1")"; }

host_resolver() {
  local file
  if names_loopback /etc/resolv.conf; then
    for file in "${upstream_resolvers[@]}"; do if names_reachable_server "$file"; then echo "$file" && return; fi; done
  fi
  echo /etc/resolv.conf
}

# A link follows the host's changes. A copy follows them at each start of the kubelet.
provide_resolver() {
  local file
  file=$(host_resolver)
  if names_loopback "$file"; then
    without_loopback "$file" | write_atomically "$root${setting[resolver]}"
  else
    link_atomically "$file" "$root${setting[resolver]}"
  fi
}

check_resolver() {
  local file=${setting[pod_resolver]} remedy="set kubelet.config.resolvConf to a file that names others, such as one in host.files."
  [[ -e $root/etc/hosts || ${service_of[/etc/hosts]-} ]] || echo "/etc/hosts is missing, and no pod starts without it. Make it."
  if [[ $file == "${setting[resolver]}" ]]; then file=$(host_resolver); fi
  # A file of the user's own is not there yet.
  if [[ -z $file || ${service_of[$file]-} ]]; then return; fi
  if [[ ! -e $root$file ]]; then
    echo "$file, which pods take their name servers from, is missing. Make it, or set kubelet.config.resolvConf."
  elif names_loopback "$file" && { [[ $file == "${setting[pod_resolver]}" ]] || ! names_reachable_server "$file"; }; then
    echo "$file names a server on the host's loopback, which pods cannot reach. Add another to the host's, or $remedy"
  elif ! is_claimed && ! names_reachable_server "$file"; then
    echo "$file names no server, and CoreDNS does not start without one. Add one, or $remedy"
  fi
}
