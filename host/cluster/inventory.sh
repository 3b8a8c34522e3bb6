# shellcheck shell=bash
# A line in etcd for each object that we may have applied, so that one which leaves the program is found again.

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

# Last first, as an object may need an earlier one.
prune_objects() {
  local index resource namespace selector owners_of_data left='' wanted=${inventory[*]}
  ((${#recorded[@]} > ${#inventory[@]})) || return 0
  await "the owners of volumes" list_owners_of_data
  owners_of_data=$last_output
  for ((index = ${#recorded[@]} - 1; index >= 0; index--)); do
    [[ $wanted != *"${recorded[index]}"* ]] || continue
    read -r resource namespace selector <<<"${recorded[index]}"
    say "A $resource has left the program"
    await "the API to take back a $resource" settle_object "$resource" "$namespace" "$selector"
    last_output=$(sed -n 's/^left|//p' <<<"$last_output")
    if [[ $last_output ]]; then left+=$last_output$'\n' && say "$last_output"; fi
  done
  await "etcd to answer" put_inventory "${inventory[@]}"
  if [[ $left ]]; then fact left "$(printf %s "$left" | base64 -w 0)"; fi
}
