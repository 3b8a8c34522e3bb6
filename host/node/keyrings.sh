# shellcheck shell=bash
# Refuses a step of a rotation that is out of order, as `judgeKeyring` does in a preview.

# Without a record, each keyring has only the key that kubestrap made.
first_keyrings() {
  local ring pattern
  for ring in $(cut -d ' ' -f 1 <<<"$keyrings" | uniq); do
    pattern="$ring initial (generated-[0-9a-f]+)"
    if [[ $keyrings =~ $pattern ]]; then echo "${BASH_REMATCH[0]} active"; else echo "$ring initial generated active"; fi
  done
}

live_keyrings() { if [[ -e $state/current/keyrings ]]; then cat "$state/current/keyrings"; else first_keyrings; fi; }

# A worker that has lost touch with the cluster takes whatever keys it is given.
is_cut_off_worker() { ! is_control_plane && ! (load_plan "$state/current" && passes_probe registration); }

check_keyrings() {
  local live ring name print use stale="If this stack's state is older than the hosts, import the newest"
  [[ $keyrings ]] && has_joined || return 0
  live=$(live_keyrings)
  if [[ $live == "$keyrings" ]] || is_cut_off_worker; then return; fi
  while read -r ring name print use; do
    if [[ $keyrings == *"$ring $name $print "* ]]; then
      continue
    elif [[ $keyrings == *"$ring $name "* ]]; then
      echo "$ring.keys.$name is another key on this host. Put it back, and add the new one under a new name. $stale."
    elif [[ $use == active ]]; then
      echo "$ring.keys.$name is still in use on this host. Put it back, activate another key in one pulumi up," \
        "and remove it in the next. $stale. If this host was lost during a rotation, erase it."
    elif [[ $ring == encryption.keyring ]]; then
      if is_control_plane; then check_key_is_unused "$name"; fi
    fi
  done <<<"$live"
  while read -r ring name print use; do
    if [[ $use != active || $live == *"$ring $name $print active"* ]]; then
      continue
    elif [[ $live != *"$ring $name "* ]]; then
      echo "$ring.active: $name has yet to reach this host. Add it in one pulumi up, and activate it in the next."
    elif ((${#paused[@]} > 0)); then
      echo "$ring.active cannot change while ${paused[*]} is paused. Make that active or lost."
    fi
  done <<<"$keyrings"
}
