# shellcheck shell=bash
# A generation is a plan and a copy of every file in it. One is `current`, and the others are staged.

# Called by the payload, once for each file.
content() { printf %s "$2" >"$generation/files$1"; }

write_generation() {
  local path home target parents=()
  install -d -m 755 "$state" "$root${setting[bin]}"
  install -d -m 700 "$state/generations"
  generation=$state/generations/$nonce
  for path in "${paths[@]}"; do parents+=("$generation/files${path%/*}"); done
  mkdir -p "${parents[@]}"
  staged_contents
  for path in "${kept_files[@]}"; do cat "$state/current/files$path" >"$generation/files$path"; done
  stage_pod_mtu
  keep_renewed
  for path in "${!download_of[@]}"; do
    home_of "${download_of[$path]}"
    target=$home/${member_of[$path]}
    [[ -e $target ]] ||
      fail "${url_of[${download_of[$path]}]} has no ${member_of[$path]}. Correct $(option_of "${download_of[$path]}")."
    ln -s "${target%/}" "$generation/files$path"
  done
  printf %s "$plan" >"$generation/plan"
  if [[ $keyrings ]]; then printf %s "$keyrings" >"$generation/keyrings"; fi
  if [[ $secret_words ]]; then echo "$secret_words" >"$generation/secret-words"; fi
  find "$generation" -type f -exec sync {} +
}

same_content() {
  local staged live
  IFS= read -r -d '' staged <"$1" || true
  IFS= read -r -d '' live <"$2" || true
  [[ $staged == "$live" ]]
}

# Fills $changes with each path whose live file is not the loaded plan's, and $change_of with add, replace or remove; or, for a
# file that was there before ours, with adopt or restore.
find_changes() {
  local path mode uid user current present=()
  local -A attributes=()
  current=$'\n'$(list_current_files)
  changes=()
  declare -gA change_of=()
  for path in "${paths[@]}"; do if exists "$root$path"; then present+=("$root$path"); fi; done
  if ((${#present[@]} > 0)); then
    while read -r mode uid user path; do
      attributes[$path]=" $mode:$uid $mode:$user "
    done < <(stat -c '%a %u %U %n' "${present[@]}")
  fi
  for path in "${paths[@]}"; do
    if ! exists "$root$path"; then
      change_of[$path]=add
    elif [[ $current != *$'\n'"$path"$'\t'* ]]; then
      change_of[$path]=adopt
    elif [[ ${download_of[$path]-} ]]; then
      [[ $root$path -ef $generation/files$path ]] || change_of[$path]=replace
    elif [[ ${attributes[$root$path]} != *" ${mode_of[$path]}:${owner_of[$path]} "* ]] ||
      ! same_content "$generation/files$path" "$root$path"; then
      change_of[$path]=replace
    fi
    if [[ ${change_of[$path]-} ]]; then changes+=("$path"); fi
  done
  find_removals <<<"$current"
}

find_removals() {
  local service restarts path live new old original
  while IFS=$'\t' read -r path service restarts; do
    if [[ -z $path || ${service_of[$path]-} ]] || ! exists "$root$path"; then continue; fi
    [[ ${kind_of[$service]-} ]] || service=${services[-1]}
    changes+=("$path")
    change_of[$path]=remove service_of[$path]=$service restarts_of[$path]=$restarts
    name_copies "$path"
    if exists "$original"; then change_of[$path]=restore; fi
  done
}

list_current_files() {
  local path
  [[ -e $state/current ]] || return 0
  load_plan "$state/current"
  for path in "${paths[@]}"; do printf '%s\t%s\t%s\n' "$path" "${service_of[$path]}" "${restarts_of[$path]}"; done
}

# A hash of what is live. Private keys are part of it, so it cannot confirm a guess at any other secret.
live_version() {
  local path files=() links=()
  for path in "${paths[@]}"; do if [[ ${download_of[$path]-} ]]; then links+=("$root$path"); else files+=("$root$path"); fi; done
  { sha256sum "${files[@]}" && readlink "${links[@]}"; } | sha256sum | cut -c -16
}

# make_current NAME
make_current() {
  local other
  link_atomically "generations/$1" "$state/current"
  for other in "$state"/generations/*; do [[ ${other##*/} == "$1" ]] || rm -rf "$other"; done
}

# Makes the loaded plan's files live in one step, and restarts nothing.
install_generation() {
  local service
  finish_journal
  find_changes
  begin_journal
  for service in "${services[@]}"; do swap_files "$service"; done
  commit_journal
}
