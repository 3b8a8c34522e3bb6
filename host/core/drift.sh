# shellcheck shell=bash
# What differs between the host and its current generation.

# Prints "HOW<tab>WHAT" for each file and kernel parameter. It loads that generation's plan, so run it in a subshell.
list_drift() {
  local path how entry file value
  load_plan "$state/current"
  find_changes
  for path in "${changes[@]}"; do
    if [[ ! -e $root$path ]]; then
      how=missing
    elif [[ ${download_of[$path]-} ]]; then
      how=target
    elif [[ -f $root$path ]] && same_content "$generation/files$path" "$root$path"; then
      how=permissions
    else
      how=content
    fi
    printf '%s\t%s\n' "$how" "$path"
  done
  for entry in "${sysctls[@]}"; do
    sysctl_file "${entry%%=*}"
    read -r value 2>/dev/null <"$file" || continue
    [[ ${value//$'\t'/ } == "${entry#*=}" ]] || printf 'value\t%s\n' "${entry%%=*}"
  done
}

announce_drift() {
  local drift
  [[ -e $state/current && ! $state/current -ef $generation ]] || return 0
  drift=$(list_drift | cut -f 2)
  [[ -z $drift ]] || say "This also undoes drift in: ${drift//$'\n'/, }"
}
