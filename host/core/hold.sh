# shellcheck shell=bash
# Tells a delete that means it from one that does not. Pulumi replaces a command by running a new one and then the old
# one's delete, with the same data as a last delete would have. So a new command notes whose place it has taken.

# The generation that the last command to hold the host was given.
last_hold() {
  local name
  if [[ -e $state/hold ]]; then name=$(<"$state/hold"); else name=$(readlink "$state/current" || true); fi
  echo "${name##*/}"
}

# take_hold NAME [REPLACED_NAME]
take_hold() {
  if (($# > 1)); then { cat "$state/replaced" 2>/dev/null || true; echo "$2"; } | write_atomically "$state/replaced"; fi
  echo "$1" | write_atomically "$state/hold"
}

# NAME: succeeds once for each command of that name that was replaced.
was_replaced() {
  local names index
  [[ -e $state/replaced ]] || return
  mapfile -t names <"$state/replaced"
  for index in "${!names[@]}"; do
    [[ $1 && ${names[index]} == "$1" ]] || continue
    unset "names[index]"
    printf '%s\n' "${names[@]}" | write_atomically "$state/replaced"
    return 0
  done
  return 1
}
