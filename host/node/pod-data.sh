# shellcheck shell=bash
# What emptying a node would destroy: pods that no controller makes again, and the files in emptyDirs.

# Only a host can see into its emptyDirs. Another asks by the first annotation, and its `watch` answers in the second.
volumes_asked_key=kubestrap/volumes-asked
volumes_filled_key=kubestrap/volumes-filled

# Prints " POD_UID/VOLUME" for each emptyDir here that holds a file, and then a space.
filled_volumes() {
  local volume pod
  for volume in "$root${setting[kubelet_data]}"/pods/*/volumes/kubernetes.io~empty-dir/*; do
    pod=${volume%/volumes/*}
    if [[ $(find "$volume" -type f -print -quit 2>/dev/null) ]]; then printf ' %s' "${pod##*/}/${volume##*/}"; fi
  done
  echo ' '
}

# Needs `read_own_metadata`.
answer_for_volumes() {
  local answer
  answer=$(own_annotation "$volumes_asked_key")
  [[ $answer =~ ^[0-9]+$ ]] || return 0
  answer+=$(filled_volumes)
  patch_own_node "{\"metadata\":{\"annotations\":{\"$volumes_asked_key\":null,\"$volumes_filled_key\":\"$answer\"}}}" >/dev/null || true
}

has_consent() { [[ " $consents " == *" $1 "* ]]; }

# list_pod_data NODE PODS SURVEY: a line for each loss that has no consent. SURVEY prints as `filled_volumes` does, or fails.
list_pod_data() {
  local uid space name deleted controller volumes is_safe safe_volumes volume filled=''
  while IFS='|' read -r uid space name deleted controller volumes is_safe safe_volumes; do
    [[ $name && -z $deleted && $is_safe != true ]] || continue
    [[ $controller ]] || has_consent deleteUnmanagedPods || echo "- $space/$name on $1 has no controller"
    if has_consent deleteEmptyDirData; then continue; fi
    for volume in $volumes; do
      [[ ,${safe_volumes// /}, != *",$volume,"* ]] || continue
      [[ $filled ]] || filled=$("$3" "$1") || filled=unknown
      if [[ $filled == unknown ]]; then
        echo "- $space/$name on $1 has the emptyDir $volume, and its host does not say whether that holds files"
      elif [[ $filled == *" $uid/$volume "* ]]; then
        echo "- $space/$name on $1 has files in the emptyDir $volume"
      fi
    done
  done <<<"$2"
}

# refuse_pod_data LINES [MORE]...
refuse_pod_data() {
  local count options=''
  [[ $1 ]] || return 0
  count=$(wc -l <<<"$1")
  if [[ $1 == *'no controller'* ]]; then options=rollout.deleteUnmanagedPods; fi
  if [[ $1 == *' emptyDir '* ]]; then options+=${options:+ and }rollout.deleteEmptyDirData; fi
  say "A drain would lose these for good:" "$(sed 100q <<<"$1")"
  ((count <= 100)) || say "- and $((count - 100)) more"
  fail "Move or delete those pods, or annotate them with cluster-autoscaler.kubernetes.io/safe-to-evict=true." \
    "To give up all of their kind, set $options to true, and run pulumi up." "${@:2}"
}
