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

# HASH
is_kubelet_certificate() { [[ $1 && $(printf %s "$(kubelet_certificate)" | sha256sum) == "$1"* ]]; }

# The kubelet takes over from here, and renews this certificate by itself.
seed_kubelet_certificate() {
  local current=$root${setting[kubelet_certificate]} issued=$generation/files${setting[kubelet_credentials]}
  [[ ! -e $current ]] || return 0
  install -d -m 700 "${current%/*}"
  (umask 077 && cat "$issued/client.crt" "$issued/client.key" | write_atomically "${current%/*}/kubelet-client-issued.pem")
  link_atomically kubelet-client-issued.pem "$current"
}

forget_kubelet_certificate() {
  local current=$root${setting[kubelet_certificate]}
  rm -f "${current%/*}"/kubelet-{client,server-}*
  is_control_plane || rm -f "$root${setting[kubelet_kubeconfig]}"
}

# Leaves the kubelet stopped. It starts on the staged certificate or, on a worker, on its token.
discard_kubelet_certificate() {
  systemctl stop kubelet
  forget_kubelet_certificate
  if is_control_plane; then seed_kubelet_certificate; fi
}

# A kubelet that has renewed its certificate since `stage` is left alone.
discard_unusable_certificate() {
  if has_kubelet_certificate && ! is_kubelet_certificate "$unusable_hash"; then return; fi
  say "The kubelet has no usable client certificate, and is bootstrapped again"
  discard_kubelet_certificate
}

# The kubelet would keep a certificate from the CA before for up to a year. It gives that up only once another can be had.
renew_outdated_certificate() {
  if ! has_kubelet_certificate || ! is_kubelet_certificate "$outdated_hash"; then return; fi
  say "Giving the kubelet a client certificate from the active CA"
  if ! is_control_plane; then
    until_deadline "the worker's token" is_token_accepted || fail "The token of $node has expired. Set \`repair\` to a new value."
    wait_for_controllers
  fi
  discard_kubelet_certificate
  systemctl start kubelet
  await "the kubelet's certificate" has_kubelet_certificate
  wait_healthy kubelet
}

# Prints the Node.
patch_own_node() {
  own_node "${setting[local_api]}" fieldManager=kubestrap-node --request PATCH \
    --header 'Content-Type: application/merge-patch+json' --data-binary "$1"
}

# A conflict is tried again like any other refusal, such as that of a Node which has yet to register.
record_on_node() {
  # The plan's patch ends with its annotations, and the host's own go in with them.
  local patch=${setting[config_record]%'}}}'}
  patch+=",\"$incarnation_key\":\"$(joined_at) $address $instance\"$(pool_annotation)$(change_annotation)},$(network_label)}}"
  until_deadline "$node to record its configuration" patch_own_node "$patch" ||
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

# with_token ROOT CURL_ARGUMENT...: a request with the worker's token, which on stdin stays off the command line.
with_token() {
  [[ $(<"$1${setting[bootstrap_kubeconfig]}") =~ [a-z0-9]{6}\.[a-z0-9]{16} ]] || return
  echo "Authorization: Bearer ${BASH_REMATCH[0]}" |
    curl -q --fail --silent --globoff --noproxy '*' --max-time 3 --cacert "$1${setting[ca_bundle]}" --header @- "${@:2}"
}

is_token_accepted() { with_token "$root" "${setting[local_api]}/version" >/dev/null; }

# What a NodePool's node knows of the cluster: the API servers' addresses, and "OPTION/NAME/USE" for each key.
pool_annotation() {
  local ring name use known=("${peers[@]}")
  [[ ${fixed[pool]-} ]] || return 0
  while read -r ring name _ use || [[ $ring ]]; do known+=("$ring/$name/$use"); done <"$generation/keyrings"
  (IFS=, && printf ',"kubestrap/knows":"%s"' "${known[*]}")
}
