# shellcheck shell=bash
# A line in etcd for each object that we may have applied, so that one which leaves the program is deleted.

inventory_key=/kubestrap/objects

put_inventory() { printf '%s\n' "$@" | etcdctl put "$inventory_key"; }

# Sets $recorded. Runs before anything is applied, so that a failed run loses no line.
extend_inventory() {
  local line count
  await "etcd to answer" etcdctl get "$inventory_key" --print-value-only
  recorded=()
  while read -r line; do if [[ $line == *' kubestrap/object='* ]]; then recorded+=("$line"); fi; done <<<"$last_output"
  count=${#recorded[@]}
  for line in "${inventory[@]}"; do [[ $last_output == *"$line"* ]] || recorded+=("$line"); done
  ((${#recorded[@]} == count)) || await "etcd to answer" put_inventory "${recorded[@]}"
}

# RESOURCE NAMESPACE SELECTOR. An object goes with the definition of its kind.
delete_object() {
  local output
  output=$(kubectl delete "$1" --namespace "$2" --selector "$3" --wait=false 2>&1) ||
    [[ $output == *"doesn't have a resource type"* || $output == *'could not find the requested resource'* ]] || fail "$output"
}

# Last first, as an object may need an earlier one.
prune_objects() {
  local index resource namespace selector wanted=${inventory[*]}
  ((${#recorded[@]} > ${#inventory[@]})) || return 0
  for ((index = ${#recorded[@]} - 1; index >= 0; index--)); do
    [[ $wanted != *"${recorded[index]}"* ]] || continue
    read -r resource namespace selector <<<"${recorded[index]}"
    say "Deleting a $resource that has left the program"
    await "a $resource to be deleted" delete_object "$resource" "$namespace" "$selector"
  done
  await "etcd to answer" put_inventory "${inventory[@]}"
}
