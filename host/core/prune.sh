# shellcheck shell=bash
# Deletes downloads and images that we fetched, but for those in use and the set before them. Add-ons change after
# their host does, and may still run that set's images.

# As "NAMESPACE IMAGE".
list_images() {
  local image
  for image in "${images[@]}"; do echo "k8s.io $image"; done
  if [[ ${setting[kubelet_image]-} ]]; then echo "${setting[kubelet_namespace]} ${setting[kubelet_image]}"; fi
}

list_artifacts() {
  local path links=()
  for path in "${!download_of[@]}"; do links+=("$generation/files$path"); done
  if ((${#links[@]} > 0)); then readlink "${links[@]}" | sed -E 's,(-[0-9a-f]{64})/.*,\1,'; fi
  list_images
}

# Others' images are the kubelet's to collect.
note_pulled_images() {
  local all
  all=$(list_images && if [[ -e $state/pulled ]]; then echo "$(<"$state/pulled")"; fi)
  sort -u <<<"$all" | write_atomically "$state/pulled"
}

# containerd also names an image by its id and digest, and frees it only when the last name goes.
remove_image() {
  local namespace=$1 listing digest aliases
  listing=$(ctr images list)
  digest=$(while read -r name _ digest _; do if [[ $name == "$2" ]]; then echo "$digest"; fi; done <<<"$listing")
  [[ $digest ]] || return 0
  mapfile -t aliases < <(grep -F " $digest " <<<"$listing" | cut -d ' ' -f 1 | grep -vxF "$2")
  if printf '%s\n' "${aliases[@]}" | grep -Evq '^$|sha256:'; then aliases=(); fi
  ctr images delete "$2" "${aliases[@]}" >/dev/null
}

prune_now() {
  local used kept home space image left=''
  used=$(list_artifacts | sort -u)
  if [[ ! -e $state/in-use ]]; then : >"$state/in-use"; fi
  if [[ $(<"$state/in-use") != "$used" ]]; then
    cp "$state/in-use" "$state/in-use.before"
    echo "$used" >"$state/in-use"
  fi
  kept=$'\n'$used$'\n'
  if [[ -e $state/in-use.before ]]; then kept+=$(<"$state/in-use.before")$'\n'; fi
  choose_store
  for home in "$store"/*/; do [[ $kept == *$'\n'${home%/}$'\n'* ]] || remove_trees "$home"; done
  [[ -e $state/pulled ]] || return 0
  while read -r space image; do
    if [[ $kept == *$'\n'"$space $image"$'\n'* ]]; then left+="$space $image"$'\n'; else remove_image "$space" "$image"; fi
  done <"$state/pulled"
  printf %s "$left" >"$state/pulled"
}

# As a job, since `||` would turn off the stop at the first error.
prune() {
  prune_now &
  wait $! || say "Old downloads or images could not be deleted. The next change tries again."
}
