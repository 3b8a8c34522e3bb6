# shellcheck shell=bash
# Finishes a step of a rotation, once every node has taken it.

# What `roster` last saw through.
settled_keyrings_key=/kubestrap/keyrings

# Pods that start from now on must find every accepted CA.
is_ca_published() {
  local published
  published=$(kubectl --namespace kube-system get configmap kube-root-ca.crt --request-timeout 20s --output 'jsonpath={.data.ca\.crt}')
  [[ $published == "$(<"$root${setting[ca_bundle]}")"* ]]
}

is_rotating() { [[ $keyrings =~ "$1 "[^$'\n']*" accepted" ]]; }

# The token controller fills in what is missing.
reissue_token_secrets() {
  local secrets space name
  secrets=$(kubectl get secrets --all-namespaces --field-selector type=kubernetes.io/service-account-token \
    --output 'jsonpath={range .items[*]}{.metadata.namespace} {.metadata.name}{"\n"}{end}') || return
  while read -r space name; do
    [[ -z $name ]] || kubectl --namespace "$space" patch secret "$name" --patch '{"data":{"token":null}}' || return
  done <<<"$secrets"
}

finish_rotations() {
  local settled ring name print use
  if is_rotating encryption.keyring; then rewrite_encrypted_objects; fi
  await "etcd to answer" etcdctl get "$settled_keyrings_key" --print-value-only
  [[ $last_output != "$keyrings" ]] || return 0
  settled=${last_output:-$(first_keyrings)}
  is_established || settled=''
  while read -r ring name print use; do
    if [[ $ring == pki.serviceAccount && $use == active && $keyrings != *"$ring $name $print active"* ]]; then
      await "token Secrets to be reissued" reissue_token_secrets
    elif [[ $ring =~ ^pki.(kubernetesCa|frontProxyCa)$ && $keyrings != *"$ring $name "* ]]; then
      # API servers only ever add to this list of the CAs that extensions trust, and write it anew if it is gone.
      await "extensions to forget a CA" kubectl --namespace kube-system delete configmap extension-apiserver-authentication \
        --ignore-not-found --wait=false
    fi
  done <<<"$settled"
  await "etcd to answer" etcdctl put "$settled_keyrings_key" "$keyrings"
}
