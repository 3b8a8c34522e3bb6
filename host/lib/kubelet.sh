# shellcheck shell=bash
# The kubelet's identity, its record in the cluster, and its container if it has one.

has_kubelet_certificate() { [[ -e $root${setting[kubelet_certificate]} ]]; }

# The certificate's base64 alone, without the key beside it.
kubelet_certificate() {
  local line body='' inside=''
  while read -r line; do
    if [[ $line == -----END* && $inside ]]; then break; fi
    if [[ $inside ]]; then body+=$line; elif [[ $line == '-----BEGIN CERTIFICATE-----' ]]; then inside=yes; fi
  done <"$root${setting[kubelet_certificate]}"
  if [[ $line == '-----END CERTIFICATE-----' && $body =~ ^[A-Za-z0-9+/=]+$ ]]; then echo "$body"; else echo unreadable; fi
}

# The kubelet takes over from here, and renews this certificate by itself.
seed_kubelet_certificate() {
  local current=$root${setting[kubelet_certificate]} issued=$generation/files${setting[kubelet_credentials]}
  [[ ! -e $current ]] || return 0
  install -d -m 700 "${current%/*}"
  (umask 077 && cat "$issued/client.crt" "$issued/client.key" | write_atomically "${current%/*}/kubelet-client-issued.pem")
  link_atomically kubelet-client-issued.pem "$current"
}

# Leaves the kubelet stopped if it must start afresh. One that has renewed its certificate since `stage` is left alone.
discard_unusable_certificate() {
  local current=$root${setting[kubelet_certificate]}
  if [[ -e $current && $(kubelet_certificate) != "$unusable_certificate" ]]; then return; fi
  say "The kubelet has no usable client certificate, and is bootstrapped again"
  systemctl stop kubelet
  rm -f "${current%/*}"/kubelet-client*
  if is_control_plane; then seed_kubelet_certificate; else rm -f "$root${setting[kubelet_kubeconfig]}"; fi
}

patch_own_node() {
  probe_http --cacert "$root${setting[ca_bundle]}" --cert "$root${setting[kubelet_certificate]}" --request PATCH \
    --header 'Content-Type: application/merge-patch+json' --data-binary "${setting[config_record]}" \
    "${setting[local_api]}/api/v1/nodes/$node?fieldManager=kubestrap-node"
}

# A conflict is tried again like any other refusal, such as that of a Node which has yet to register.
record_kubelet_config() {
  until_deadline "$node to record its configuration" patch_own_node ||
    fail "$node could not record its configuration on its Node within $timeout s: $last_output" "$(service_log kubelet)"
}

# The container outlives a ctr that was killed, and would keep the ports. Fails if containerd does not answer.
remove_kubelet_container() {
  local namespace=${setting[kubelet_namespace]} containers
  containers=$(ctr --connect-timeout 2s containers list --quiet) || return
  [[ $containers ]] || return 0
  ctr tasks delete --force kubelet >/dev/null 2>&1 || true
  ctr containers delete kubelet
}
