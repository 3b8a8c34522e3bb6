# shellcheck shell=bash
# Approves the serving certificates of hosts that joined from user data, and no others. The signer checks the usages and
# the organisation, but would put any name in a certificate. Each control plane's `watch` runs this.

address_in_hex() {
  local parts part zeros=:0:0:0:0:0:0:0:0 colons=${1//[!:]/} text=${1/#::/0::}
  text=${text/%::/::0}
  IFS=.: read -ra parts <<<"${text/::/${zeros:0:2*(8-${#colons})}:}"
  for part in "${parts[@]}"; do if [[ $1 == *:* ]]; then printf %04x "0x$part"; else printf %02x "$part"; fi; done
  echo
}

# HEX BOUNDS
is_within() {
  local range
  for range in $2; do [[ ${#range} != $((${#1} * 2 + 1)) || $1 < ${range%-*} || $1 > ${range#*-} ]] || return 0; done
  return 1
}

# KIND NAME: whether a client could take a certificate with that name for the API's.
names_api() { [[ $(openssl x509 -noout "-check$1" "$2" -in "$root/etc/kubernetes/kube-apiserver/apiserver.crt") != *'NOT match'* ]]; }

# NODE PEM: prints the addresses, if the request reads exactly as one for those and the node's own name would.
requested_addresses() {
  local text words word name='' addresses=() listed=''
  text=$(openssl req -noout -text -nameopt RFC2253 -reqopt no_header,no_version,no_pubkey,no_sigdump <<<"$2" | tr -s ' \n' ' ') || return
  IFS=', ' read -ra words <<<"$text"
  for word in "${words[@]}"; do
    if [[ $word == "DNS:$1" ]]; then name=" $word,"; fi
    [[ $word == Address:?* && ${word#Address:} != *[!0-9A-F.:]* ]] || continue
    addresses+=("${word#Address:}") listed+=", IP $word"
  done
  [[ $listed ]] || return
  [[ $text == " Subject: CN=system:node:$1,O=system:nodes Attributes: Requested Extensions: X509v3 Subject Alternative Name:$name${listed#,} " ]] &&
    echo "${addresses[*]}"
}

# POOL: the addresses of all other nodes, in hex. A token can pose as any kubelet and edit its Node, but not $state/peers.
addresses_outside() {
  local other
  for other in "${registered[@]}"; do [[ ${node_owner[$other]} == "$1" ]] || address_in_hex "${node_ip[$other]}"; done
  sed -E 's,^https://\[?([^]]+)]?:6443$,\1,' "$state/peers" | while read -r other; do address_in_hex "$other"; done
}

# NODE PEM: says why not, if the request may not be approved.
judge_request() {
  local pool=${node_owner[$1]} bounds addresses at taken
  bounds=$(kubectl --namespace kube-system get configmap "kubestrap-$pool" --request-timeout 20s --output 'jsonpath={.data.bounds}') || return
  addresses=$(requested_addresses "$1" "$2") || fail "it asks for more than the node's name and addresses"
  at=$(kubectl get nodes --request-timeout 20s --selector node-role.kubernetes.io/control-plane --output name) || return
  if grep -qxF "node/$1" <<<"$at" || names_api host "$1"; then fail "$1 is a name of the API"; fi
  taken=$(addresses_outside "$pool")
  for at in $addresses; do
    is_within "$(address_in_hex "$at")" "$bounds" || fail "$at is outside the pool's addressRanges"
    if grep -qxF "$(address_in_hex "$at")" <<<"$taken" || names_api ip "$at"; then fail "$at is the API's, or another node's"; fi
  done
}

approve_serving_certificates() {
  local requests name user request verdict fields='{.metadata.name} {.spec.username} {.spec.request} {.status.conditions[*].type}'
  requests=$(kubectl get csr --request-timeout 20s --field-selector spec.signerName=kubernetes.io/kubelet-serving \
    --output "jsonpath={range .items[*]}$fields{\"\\n\"}{end}" 2>/dev/null | grep -E '^\S+ system:node:\S+ \S+ $') || return 0
  read_nodes
  while read -r name user request; do
    [[ ${node_owner[${user#system:node:}]-} == pool.* ]] || continue
    if verdict=$(judge_request "${user#system:node:}" "$(base64 -d <<<"$request")" 2>&1); then
      kubectl certificate approve --request-timeout 20s -- "$name"
    else
      say "Not approving $name from $user: $verdict"
    fi
  done <<<"$requests"
}

has_self_joining_pool() {
  local keys=$root/etc/kubernetes/pki/super-admin path
  read_json "$(curl -q --fail --silent --noproxy '*' --max-time 3 --cacert "$root${setting[ca_bundle]}" --cert "$keys.crt" --key "$keys.key" \
    "${setting[local_api]}/api/v1/namespaces/kube-system/configmaps?resourceVersion=0&labelSelector=kubestrap/owner,kubestrap/owner!=cluster")"
  for path in "${!json[@]}"; do [[ $path != .items.*.data.bounds || -z ${json[$path]} ]] || return 0; done
  return 1
}
