# shellcheck shell=bash
# host.proxy and host.trustedCas, for what this program fetches. The variables keep a proxy's login off command lines.

system_bundles=(/etc/ssl/certs/ca-certificates.crt /etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem)
system_bundles+=(/etc/pki/tls/certs/ca-bundle.crt /etc/ssl/ca-bundle.pem /etc/ssl/cert.pem)

# curl takes one bundle, in place of the host's own.
write_trusted_bundle() {
  local bundle
  [[ ${setting[trusted_cas]-} ]] || return 0
  {
    for bundle in "${system_bundles[@]}"; do if [[ -e $root$bundle ]]; then cat "$root$bundle" && echo && break; fi; done
    echo "${setting[trusted_cas]}"
  } | write_atomically "$root/run/kubestrap-trusted.pem"
}

# Prints a URL for `curl --config -`, which keeps it off the command line.
curl_config() {
  local url=${1//\\/\\\\}
  printf 'url = "%s"\n' "${url//\"/\\\"}"
}

# outward COMMAND...
outward() (
  local variable
  while read -r variable; do [[ -z $variable ]] || export "${variable?}"; done <<<"${setting[proxy_variables]-}"
  if [[ ${setting[trusted_cas]-} ]]; then export {CURL_CA_BUNDLE,SSL_CERT_FILE}="$root/run/kubestrap-trusted.pem"; fi
  "$@"
)
