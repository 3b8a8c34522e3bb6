# shellcheck shell=bash
# Swaps live files so that a failure at any point leaves one whole generation.
# The journal is written first. Each new file is then put beside the live one, which gets a second name, so that both
# the swap and its undoing are renames and need no free space. Renaming the journal is the commit.

# Once this exists, the journal is carried through and not undone: etcd's data may have moved to a new minor.
no_return=$state/no-return

# Sets $live, $new, $old and $original. The kubelet ignores manifests whose names start with a dot.
name_copies() {
  live=$root$1
  new=${live%/*}/.${live##*/}.kubestrap-new
  old=${live%/*}/.${live##*/}.kubestrap-old
  original=${live%/*}/.${live##*/}.kubestrap-original
}

begin_journal() {
  local path live new old original group written=() parents=()
  rm -f "$no_return"
  {
    echo "${generation##*/}"
    for path in "${changes[@]}"; do printf '%s\t%s\t%s\n' "${change_of[$path]}" "$path" "${restarts_of[$path]}"; done
  } | write_atomically "$state/journal"
  sync "$state"
  for path in "${changes[@]}"; do parents+=("$root${path%/*}"); done
  mkdir -p "$state" "${parents[@]}"
  for path in "${changes[@]}"; do
    name_copies "$path"
    if [[ ${change_of[$path]} == remove ]]; then
      continue
    elif [[ ${change_of[$path]} == restore ]]; then
      ln -fPT "$original" "$new"
    elif [[ ${download_of[$path]-} ]]; then
      cp -PT "$generation/files$path" "$new"
    else
      group=${owner_of[$path]}
      if [[ ${service_of[$path]} == extras ]]; then group=$(id -g "$group" 2>/dev/null || echo "$group"); fi
      install_as "${mode_of[$path]}" "${owner_of[$path]}" "$group" -T "$generation/files$path" "$new"
      label_copy "$path" "$new"
      written+=("$new")
    fi
    if [[ ${change_of[$path]} != add ]]; then ln -fPT "$live" "$old"; fi
  done
  sync "$state" "${written[@]}"
}

# swap_files SERVICE
swap_files() {
  local path live new old original
  for path in "${changes[@]}"; do
    [[ ${service_of[$path]} == "$1" ]] || continue
    name_copies "$path"
    if [[ ${change_of[$path]} == remove ]]; then mv -fT "$live" "$old"; else mv -fT "$new" "$live"; fi
    if [[ $path == /etc/systemd/* ]]; then units_changed=yes; fi
  done
  restore_labels "$1"
}

commit_journal() {
  local path
  local -A touched=()
  for path in "${changes[@]}"; do touched[$root${path%/*}]=; done
  sync "$state" "${!touched[@]}"
  mv -fT "$state/journal" "$state/journal.committed"
  complete_journal
}

complete_journal() {
  local name change path live new old original leftovers=()
  {
    read -r name
    while IFS=$'\t' read -r change path _; do
      name_copies "$path"
      if [[ $change == adopt ]] && exists "$old"; then mv -fT "$old" "$original"; fi
      if [[ $change == restore ]]; then leftovers+=("$original"); fi
      leftovers+=("$old")
    done
  } <"$state/journal.committed"
  make_current "$name"
  rm -f "${leftovers[@]}" "$no_return" "$state/journal.committed"
}

# Puts the old files back, and adds the services that may have seen the new ones to $disturbed.
undo_journal() {
  local change path restarts live new old original
  {
    read -r _
    while IFS=$'\t' read -r change path restarts; do
      name_copies "$path"
      # A pod's manifest is gone for a moment before its swap.
      if exists "$new" && { exists "$live" || ! exists "$old"; }; then
        rm -f "$old" "$new"
        continue
      elif exists "$old"; then
        mv -fT "$old" "$live"
        rm -f "$new"
      elif [[ $change == add ]] && exists "$live"; then
        rm -f "$live"
      else
        continue
      fi
      disturbed+=" $restarts "
      undone+=("$path")
      if [[ $path == /etc/systemd/* ]]; then units_changed=yes; fi
    done
  } <"$state/journal"
  sync -f "$root/etc" "$state"
  rm -f "$state/journal"
}

# Swaps the files that are left, and adds their services to $disturbed.
redo_journal() {
  local change path restarts live new old original
  {
    read -r _
    while IFS=$'\t' read -r change path restarts; do
      name_copies "$path"
      if [[ $change == remove ]] && exists "$live"; then
        mv -fT "$live" "$old"
      elif exists "$new"; then
        mv -fT "$new" "$live"
      else
        continue
      fi
      disturbed+=" $restarts "
    done
  } <"$state/journal"
  units_changed=yes
  sync -f "$root/etc" "$state"
  mv -fT "$state/journal" "$state/journal.committed"
}

# Completes or undoes whatever an interrupted command left.
finish_journal() {
  disturbed='' undone=()
  if [[ -e $state/journal && -e $no_return ]]; then redo_journal; fi
  if [[ -e $state/journal.committed ]]; then complete_journal; fi
  if [[ -e $state/journal ]]; then undo_journal; fi
}
