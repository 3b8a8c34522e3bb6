# shellcheck shell=bash
# Which key encrypts what. Only etcd knows, since an object keeps its key after its resource has left the list.

# Prints "KEY_NAME ETCD_KEY" for each encrypted object.
list_encrypted() {
  local from=/ page kind text more=yes
  while [[ $more ]]; do
    page=$(etcdctl --command-timeout 60s get "$from" 0 --limit 1000 --write-out fields |
      sed -nE 's/^"Key" : "(.*)"$/key \1/p; s/^"Value" : "k8s:enc:secretbox:v1:([^:]+):.*/sealed \1/p; s/^"More" : true/more/p') || return
    more=''
    while read -r kind text; do
      case $kind in
        key) printf -v from %b "$text" ;;
        sealed) echo "$text $from" ;;
        more) more=yes ;;
      esac
    done <<<"$page"
  done
}

check_key_is_unused() {
  local objects
  if ! objects=$(list_encrypted 2>/dev/null); then
    echo "etcd does not answer, so its data may still need encryption.keyring.keys.$1. Put that back until the cluster is well."
  elif objects=$(grep "^$1 " <<<"$objects"); then
    objects=${objects%%$'\n'*}
    echo "encryption.keyring.keys.$1 still encrypts objects, such as ${objects#* }." \
      "Put it back and set \`repair\` to a new value, which rewrites them. Remove it in the next pulumi up."
  fi
}

# Sets $resource from a key in etcd. The API server's own records have none, and it rewrites them within minutes.
find_resource() {
  local first second
  IFS=/ read -r _ _ first second _ <<<"$1"
  case $first in
    masterleases | peerserverleases | ranges) resource='' ;;
    minions) resource=nodes ;;
    controllers) resource=replicationcontrollers ;;
    ingress) resource=ingresses ;;
    services) resource=${second/specs/services} ;;
    *.*) resource=$second.$first ;;
    *) resource=$first ;;
  esac
}

# Prints "RESOURCE ETCD_KEY" for each object that the active key does not encrypt.
list_stale() {
  local objects name key resource
  objects=$(list_encrypted) || return
  while read -r name key; do
    [[ $name && ! $keyrings =~ "encryption.keyring $name "[^\ ]+" active" ]] || continue
    find_resource "$key"
    if [[ $resource ]]; then echo "$resource $key"; fi
  done <<<"$objects"
}

# The API server stores an unchanged object anew if its key is not the first. A refusal could quote a Secret.
rewrite_once() {
  local stale resource
  stale=$(list_stale) || return
  [[ $stale ]] || return 0
  cut -d ' ' -f 1 <<<"$stale" | sort -u | while read -r resource; do
    kubectl get "$resource" --all-namespaces --output json | kubectl replace --validate=false --filename - >/dev/null 2>&1 || true
  done
  stale=$(list_stale) || return
  [[ -z $stale ]] || fail "$(head -n 10 <<<"$stale")"
  echo rewritten
}

rewrite_encrypted_objects() {
  until_deadline "objects to be rewritten with the active key" rewrite_once ||
    fail "These could not be rewritten with the active encryption key:" "$last_output" \
      "See whether a webhook or policy refuses updates to them, and run pulumi up."
  # So that the newest backup needs no other key.
  if [[ $last_output == *rewritten && ${setting[backup_schedule]} ]]; then systemctl start --no-block "$backup_unit"; fi
}
