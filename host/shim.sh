# shellcheck shell=bash
# What a host has as `program`. Units, stored deletes and people name that path, so this never changes: it only hands
# over to the program of one generation.

is_delete() { [[ $1 =~ ^(reset|unfound|erase|.*teardown)$ ]]; }

# HOME VERB: prints the generations whose program may run it, the best first.
list_generations() {
  local all=("$1"/generations/*/program) journal name=''
  if is_delete "$2"; then
    # The newest knows the most of when a delete must do nothing.
    echo "${all[-1]%/*}"
  elif declare -F command_data >/dev/null; then
    command_data
    echo "$1/generations/${nonce-}"
  else
    # Services that start during a roll belong to the generation that is going live.
    for journal in "$1"/journal{,.committed}; do read -r name 2>/dev/null <"$journal" && break; done
    echo "$1/generations/$name"
  fi
  readlink -f "$1/current"
  echo "${all[-1]%/*}"
}

main() {
  local candidates
  state=${root-}${KUBESTRAP_STATE-/var/lib/kubestrap}
  mapfile -t candidates < <(list_generations "$state" "${1-}")
  for own_generation in "${candidates[@]}"; do
    [[ -e $own_generation/program ]] || continue
    # shellcheck disable=SC1091 # It defines `main` anew.
    source "$own_generation/program"
    main "$@"
    return
  done
  if is_delete "${1-}" && [[ ! -e $state/claim ]]; then return; fi
  echo "This host has lost what was staged on it. Set \`repair\` to a new value and run pulumi up." >&2
  return 1
}

if [[ ${BASH_SOURCE[0]-} == "$0" ]]; then main "$@"; fi
