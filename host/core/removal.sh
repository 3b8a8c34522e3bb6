# shellcheck shell=bash
# Deletes folders, but never through a link or under a mount: either may lead to a user's data.

# The mount table has no links in its paths. The last name stays as it is, since `rm` does not follow that.
resolved() { echo "$(realpath -m "${1%/*}/")/${1##*/}"; }

# Mount points within the given paths, which end in a slash or a partial name. Deepest first.
mounts_under() {
  local point prefix prefixes=()
  for prefix; do prefixes+=("$(resolved "$prefix")"); done
  while read -r _ _ _ _ point _; do
    printf -v point %b "${point//\\/\\0}"
    for prefix in "${prefixes[@]}"; do if [[ $point == "$prefix"* ]]; then printf '%s\0' "$point"; fi; done
  done <"$root/proc/self/mountinfo" | sort -rz
}

# remove_trees PATH...: a link goes alone, and a folder stays whole if it is or holds a mount.
remove_trees() {
  local path whole point points
  for path; do
    path=${path%/}
    exists "$path" || continue
    whole=$(resolved "$path")
    mapfile -d '' points < <(mounts_under "$path")
    for point in "${points[@]}"; do
      [[ $point/ == "$whole"/* ]] || continue
      say "$path was left, as $point is a mount."
      continue 2
    done
    rm -rf --one-file-system "$path"
  done
}

# remove_leftovers PATHS: each folder's content, or all that starts with a name. Nothing goes while a volume is mounted there.
remove_leftovers() {
  local points point entry leftovers=()
  for entry in $1; do leftovers+=("$root$entry"); done
  mapfile -d '' points < <(mounts_under "${leftovers[@]}")
  for point in "${points[@]}"; do umount "$point" 2>/dev/null || true; done
  mapfile -d '' points < <(mounts_under "${leftovers[@]}")
  if ((${#points[@]} > 0)); then
    fail "Nothing was deleted, as these are still mounted: ${points[*]}" "Unmount them and run the same command again."
  fi
  for entry in "${leftovers[@]}"; do
    if [[ $entry != */ ]]; then
      rm -rf --one-file-system "$entry"*
    elif [[ -L ${entry%/} ]]; then
      say "${entry%/} is a link, so what pods left in $(realpath -m "$entry") stays."
    else
      rm -rf --one-file-system "$entry"{*,.[!.]*}
    fi
  done
}
