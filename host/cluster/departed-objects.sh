# shellcheck shell=bash
# What becomes of an object that has left the program. Only one that we made is deleted, and with data only by name.

data_kinds=(Namespace CustomResourceDefinition PersistentVolume PersistentVolumeClaim VolumeSnapshot VolumeSnapshotContent)

# Deleting an owner deletes what it owns.
list_owners_of_data() {
  kubectl get namespaces,customresourcedefinitions,persistentvolumes,persistentvolumeclaims,statefulsets --all-namespaces \
    --request-timeout 60s --output 'jsonpath={.items[*].metadata.ownerReferences[*].uid}'
}

# A custom resource with a finalizer stands for something that its operator would destroy.
holds_data() {
  [[ " ${data_kinds[*]} " == *" ${object[kind]} "* || $owners_of_data == *"${object[uid]}"* ]] ||
    [[ ${object[finalizers]} && ${object[api_version]} == *.*/* && ${object[api_version]} != *.k8s.io/* ]]
}

may_lose_data() {
  local name kind=${object[kind],,}
  for name in "${delete_with_data[@]}"; do
    [[ $name != "$kind/${object[namespace]}/${object[name]}" ]] || return 0
    [[ $name != "$kind/${object[name]}" || ${object[namespace]:-default} != default ]] || return 0
  done
  return 1
}

# Applying nothing gives up our fields. The API refuses that if the object needs one of them.
take_back_fields() {
  local name=${object[name]//\\/\\\\}
  spare_others_fields || return
  printf '{"apiVersion":"%s","kind":"%s","metadata":{"name":"%s","namespace":"%s"}}' \
    "${object[api_version]}" "${object[kind]}" "${name//\"/\\\"}" "${object[namespace]}" | apply_documents
}

# let_go WHY: prints what the user is told.
let_go() {
  local where=${object[namespace]:+ --namespace ${object[namespace]}}
  on_object patch --type merge --patch '{"metadata":{"labels":{"kubestrap/object":null}}}' >/dev/null || return
  printf 'left|%s %s %s. To delete it: kubectl delete %s %q%s\n' "${object[kind]}" \
    "${object[namespace]:+${object[namespace]}/}${object[name]}" "$1" "${object[resource],,}" "${object[name]}" "$where"
}

# RESOURCE NAMESPACE SELECTOR
settle_object() {
  local found
  local -A object=()
  if ! found=$(kubectl_objects "$1" --namespace "$2" --selector "$3" 2>&1); then
    # An object goes with the definition of its kind.
    [[ $found == *"doesn't have a resource type"* || $found == *'could not find the requested resource'* ]] || fail "$found"
  fi
  found=$(grep '^object|' <<<"$found") || return 0
  # A copy of an object has its labels.
  while IFS= read -r found; do
    read_object "$found"
    if ! is_named_by "$1" "$2" "${3#*=}"; then
      continue
    elif [[ ${object[origin]} == false ]]; then
      take_back_fields 2>/dev/null || let_go "was there before, and needs the fields that the program gave it" || return
    elif [[ ${object[origin]} != true ]]; then
      let_go "may not have been made by kubestrap" || return
    elif holds_data && ! may_lose_data; then
      let_go "may hold data" || return
    else
      on_object delete --ignore-not-found --wait=false >/dev/null || return
    fi
  done <<<"$found"
}

# RESOURCE NAMESPACE HASH: whether the inventory's line was made from this very object's name.
is_named_by() { [[ $(printf %s "$1 $2 ${object[name]}" | sha256sum) == "$3"* ]]; }
