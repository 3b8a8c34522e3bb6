# shellcheck shell=bash
# Which key encrypts what. Only etcd knows, since an object keeps its key after its resource has left the list.

# Prints "KEY_NAME ETCD_KEY" for each encrypted object.
list_encrypted() {
  local from=/ page kind text more=yes
  while [[ $more ]]; do
    page=$(etcdctl --command-timeout 60s get "$from" 0 --limit 1000 --write-out fields |
      sed -nE 's/^"Key" : "(.*)"$/key \1/p; s/^"Value" : "k8s:enc:(secretbox:v1|kms:v2):([^:]+):.*/sealed \2/p; s/^"More" : true/more/p') || return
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

# Prints the key in etcd of each Secret that no key encrypts.
list_plain_secrets() {
  etcdctl --command-timeout 60s get --prefix /registry/secrets/ --write-out fields |
    sed -nE '/^"Key" : /{s/^"Key" : "(.*)"$/\1/;h}; /^"Value" : /{/^"Value" : "k8s:enc:/!{x;p}}'
}
