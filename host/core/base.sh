# shellcheck shell=bash
# Where things are, and how the program speaks. All output ends up in plain state or in errors.

# Tests set $root to a temporary directory.
root=${root-}
# Each HostService has a directory of its own.
state=$root${KUBESTRAP_STATE-$node_state}
layout=1

say() { printf '%s\n' "$@" >&2 || true; }

fail() {
  say "$@"
  exit 1
}

# A finding for later commands. The mark tells it from whatever a login script prints.
fact() { printf 'kubestrap-fact:%s=%s\n' "$1" "$2"; }

# with_port ADDRESS PORT
with_port() { if [[ $1 == *:* ]]; then echo "[$1]:$2"; else echo "$1:$2"; fi; }

family_of() { if [[ $1 == *:* ]]; then echo 6; else echo 4; fi; }

exists() { [[ -e $1 || -L $1 ]]; }

# Replaces a file with stdin, whole or not at all.
write_atomically() {
  cat >"$1.partial"
  sync "$1.partial"
  mv -fT "$1.partial" "$1"
}

# install_as MODE OWNER GROUP ARGUMENT... PATH. uutils' install takes no id that lacks an account.
install_as() {
  install -m "$1" "${@:4}"
  chown "$2:$3" "${@: -1}"
  # A new owner clears the set-id bits.
  ((${#1} < 4)) || chmod "$1" "${@: -1}"
}

link_atomically() {
  ln -sfT "$1" "$2.partial"
  mv -fT "$2.partial" "$2"
}

# START: for a tenth of the seconds since then, and one at most. Asking often slows a host that is slow already.
pause_since() {
  local tenths=$((SECONDS - $1))
  if ((tenths >= 10)); then sleep 1; else sleep "0.$((tenths > 0 ? tenths : 1))"; fi
}

# until_deadline WHAT COMMAND...: repeats the command until it succeeds, and leaves its last output in $last_output.
until_deadline() {
  local what=$1 start=$SECONDS announced=
  shift
  until last_output=$("$@" 2>&1); do
    ((SECONDS < start + timeout)) || return 1
    [[ $announced ]] || say "Waiting up to $timeout s for $what"
    announced=yes
    pause_since "$start"
  done
}

await() { until_deadline "$@" || fail "Gave up on $1 after $timeout s: $last_output"; }

# for_each_at_once FUNCTION ITEM...: fails once all have ended, if any failed.
for_each_at_once() {
  local action=$1 item job jobs=() failed=0
  shift
  for item; do
    "$action" "$item" &
    jobs+=($!)
  done
  for job in "${jobs[@]}"; do wait "$job" || failed=1; done
  ((failed == 0)) || exit 1
}
