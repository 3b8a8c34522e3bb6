# shellcheck shell=bash
# Signs certificates anew with the Kubernetes CA, whose key the controller-manager has. No host has any other CA's.

# FILE OPENSSL_ARGUMENT...
is_from_issuer() {
  openssl verify -partial_chain -no-CApath -trusted "$root${setting[issuer]}.crt" "${@:2}" "$1" >/dev/null 2>&1
}

# FILE: its names and usages, as openssl's configuration has them.
extensions_of() {
  local name value
  echo "basicConstraints=critical,CA:FALSE"$'\n'"authorityKeyIdentifier=keyid"
  for name in keyUsage extendedKeyUsage subjectAltName; do
    value=$(openssl x509 -in "$1" -noout -ext "$name" 2>/dev/null | sed -nE '1s/.*critical/critical,/p; 2s/^ +//p' | tr -d '\n')
    if [[ $value ]]; then echo "$name=${value//IP Address:/IP:}"; fi
  done
}

# FILE: prints it with as long a life from now on, and with the chain that it had. openssl signs only a request, which
# needs a key, so the CA's stands in until the last step.
signed_anew() {
  local times issuer=$root${setting[issuer]}
  times=$(validity_of "$1") || return
  openssl x509 -in "$1" -signkey "$issuer.key" 2>/dev/null | openssl x509 -x509toreq -signkey "$issuer.key" 2>/dev/null |
    openssl x509 -req -CA "$issuer.crt" -CAkey "$issuer.key" -set_serial "0x$(openssl rand -hex 16)" \
      -force_pubkey <(openssl x509 -in "$1" -noout -pubkey) -extfile <(extensions_of "$1") \
      -days $(((${times#* } - ${times% *} + 43200) / 86400)) 2>/dev/null || fail "openssl cannot sign $1 anew."
  sed '1,/^-----END/d' "$1"
}

renew_own_certificates() {
  local path copy renewed=$state/renewed.crt
  for path in "${paths[@]}"; do
    copy=$generation/files$path
    if [[ $path == "${setting[issuer]}.crt" ]] || ! is_leaf "$path" || ! is_due "$copy" || ! is_from_issuer "$copy" -no_check_time; then continue; fi
    signed_anew "$copy" >"$renewed"
    take_renewed "$path" "$renewed"
  done
  rm -f "$renewed"
}

# NODE FILE. Only one that still holds, so a node gains no name, and none that it has lost.
may_renew_for() {
  is_due "$2" && is_from_issuer "$2" -purpose sslserver &&
    [[ $(openssl x509 -in "$2" -noout -subject -nameopt RFC2253) == "subject=CN=system:node:$1,O=system:nodes" ]]
}

renew_workers_certificates() {
  local requests name request renewed file=$state/due.crt
  requests=$(kubectl get nodes --request-timeout 20s --selector "$renewal_asked_key" --output \
    "jsonpath={range .items[*]}{.metadata.name} {.metadata.annotations.$renewal_asked_key}{\"\\n\"}{end}" 2>/dev/null) || return 0
  while read -r name request; do
    # An annotation may have lines of its own.
    [[ $name =~ ^[a-z0-9][a-z0-9.-]*$ ]] || continue
    if ! base64 -d <<<"$request" >"$file" 2>/dev/null || ! may_renew_for "$name" "$file"; then continue; fi
    renewed=$(signed_anew "$file" | base64 -w 0)
    say "Renewing the serving certificate of $name"
    kubectl patch node "$name" --request-timeout 20s --type merge --patch \
      "{\"metadata\":{\"labels\":{\"$renewal_asked_key\":null},\"annotations\":{\"$renewal_given_key\":\"$renewed\"}}}" >/dev/null || true
  done <<<"$requests"
  rm -f "$file"
}

renew_as_issuer() {
  command -v openssl >/dev/null || return 0
  renew_own_certificates
  renew_workers_certificates
}
