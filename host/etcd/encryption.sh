# shellcheck shell=bash
# Which key encrypts what. Only etcd knows, since an object keeps its key after its resource has left the list.

# FROM END sealed|plain. Prints those of that kind in etcd's range, the sealed ones after their key's name.
list_stored() {
  local from=$1 seen='' page kind text more=yes
  while [[ $more ]]; do
    page=$(etcdctl --command-timeout 60s get "$from" "$2" --limit 1000 --write-out fields |
      sed -nE 's/^"Key" : "(.*)"$/key \1/p; s/^"Value" : "k8s:enc:(secretbox:v1|kms:v2):([^:]+):.*/sealed \2/p
        /^"Value" : "k8s:enc:/!s/^"Value" : .*/plain/p; s/^"More" : true/more/p') || return
    more=''
    while read -r kind text; do
      case $kind in
        key) printf -v from %b "$text" ;;
        "$3") [[ $from == "$seen" ]] || echo "${text:+$text }$from" ;;
        more) more=yes ;;
      esac
    done <<<"$page"
    # The next page begins with it.
    seen=$from
  done
}

list_encrypted() { list_stored / 0 sealed; }
list_plain_secrets() { list_stored /registry/secrets/ /registry/secrets0 plain; }
