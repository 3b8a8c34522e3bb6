# shellcheck shell=bash
# Refuses a step of a rotation that is out of order, as `judgeKeyring` does in a preview, and finishes one that is not.

# What `roster` last saw through.
settled_keyrings_key=/kubestrap/keyrings

# Without a record, each keyring has only the key that kubestrap made.
first_keyrings() {
  local ring pattern
  for ring in $(cut -d ' ' -f 1 <<<"$keyrings" | uniq); do
    pattern="$ring initial (generated-[0-9a-f]+)"
    if [[ $keyrings =~ $pattern ]]; then echo "${BASH_REMATCH[0]} active"; else echo "$ring initial generated active"; fi
  done
}

live_keyrings() { if [[ -e $state/current/keyrings ]]; then cat "$state/current/keyrings"; else first_keyrings; fi; }

# A worker that has lost touch with the cluster takes whatever keys it is given.
is_cut_off_worker() { ! is_control_plane && ! (load_plan "$state/current" && passes_probe registration); }

check_keyrings() {
  local live ring name print use stale="If this stack's state is older than the hosts, import the newest"
  [[ $keyrings ]] && has_joined || return 0
  live=$(live_keyrings)
  if [[ $live == "$keyrings" ]] || is_cut_off_worker; then return; fi
  while read -r ring name print use; do
    if [[ $keyrings == *"$ring $name $print "* ]]; then
      continue
    elif [[ $keyrings == *"$ring $name "* ]]; then
      echo "$ring.keys.$name is another key on this host. Put it back, and add the new one under a new name. $stale."
    elif [[ $use == active ]]; then
      echo "$ring.keys.$name is still in use on this host. Put it back, activate another key in one pulumi up," \
        "and remove it in the next. $stale. If this host was lost during a rotation, erase it."
    elif [[ $ring == encryption.keyring ]]; then
      check_key_is_unused "$name"
    fi
  done <<<"$live"
  while read -r ring name print use; do
    if [[ $use != active || $live == *"$ring $name $print active"* ]]; then
      continue
    elif [[ $live != *"$ring $name "* ]]; then
      echo "$ring.active: $name has yet to reach this host. Add it in one pulumi up, and activate it in the next."
    elif ((${#paused[@]} > 0)); then
      echo "$ring.active cannot change while ${paused[*]} is paused. Make that active or lost."
    fi
  done <<<"$keyrings"
}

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
