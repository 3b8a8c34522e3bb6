# shellcheck shell=bash
# The start of every payload: becomes root, leaves the SSH session and hands over to the host program.
# shellcheck disable=SC2154 # The fixed command line sets $payload.

# Sets $sudo, and $answer to what it will read first. A password that sudo did not ask for would reach the shell.
choose_sudo() {
  local refusal remedy="Give $USER passwordless sudo, or set ssh.sudoPassword, or set ssh.user to root."
  sudo=(sudo -n -k)
  refusal=$("${sudo[@]}" true 2>&1) && return
  if [[ ${sudo_password-} ]]; then
    sudo=(sudo -S -k -p '') answer=$sudo_password$'\n' remedy="Correct ssh.sudoPassword, or set ssh.user to root."
    refusal=$(printf %s "$answer" | "${sudo[@]}" true 2>&1) && return
  fi
  if [[ $refusal == *'must have a tty'* ]]; then remedy="Pulumi has no terminal. Add to sudoers: Defaults:$USER !requiretty"; fi
  printf '%s\n' "$USER cannot become root: $refusal" "$remedy" >&2
  return 1
}

# Runs as root. It skips whatever sudo left of the password, and leaves the login's environment behind. In a scope of its
# own the command survives the end of the session.
# shellcheck disable=SC2016
as_root='while read -r line; do
  [[ $line != kubestrap ]] || exec env -i PATH="$1" LC_ALL=C systemd-run --scope --quiet --collect bash --norc -c "${@:2}"
done
echo "sudo did not pass on its input, so nothing ran. Give this user passwordless sudo, or set ssh.user to root." >&2
exit 1'

enter() {
  local sudo=() answer=''
  if [[ ! -d /run/systemd/system ]]; then
    echo "This host does not run systemd, which kubestrap needs. Use another operating system image." >&2
    return 1
  fi
  ((EUID == 0)) || choose_sudo || return
  # sudo-rs reads up to 8 KiB past the password.
  if [[ $answer ]]; then printf -v answer '%s%8192s\n' "$answer" ''; fi
  # bash would read a pipe byte by byte. The driver's further questions follow the payload.
  local loader="entered=yes; source <(head -c ${#payload})"
  "${sudo[@]}" bash --norc -pc "$as_root" kubestrap "$PATH" "$loader" kubestrap "$@" \
    < <(exec 2>/dev/null 3>&- && printf '%skubestrap\n%s' "$answer" "$payload" && [[ $1 == ask ]] && exec cat)
}

# Pulumi fails a command that prints anything else, as a log that was cut short may be. A pipe's iconv would hold lines back.
only_utf8() {
  local next='[\x80-\xbf]' character
  character="[\xc2-\xdf]$next|(\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef]$next)$next"
  character+="|(\xf0[\x90-\xbf]|\xf4[\x80-\x8f]|[\xf1-\xf3]$next)$next$next"
  sed -uE "s/($character)|[\x80-\xff]/\1/g"
}

unpack() { printf %s "$1" | base64 -d | gzip -d; }

# `stage` and `report` carry a program, and the other commands run one that `stage` left, through the shim.
load_program() {
  local data copy=${KUBESTRAP_STATE-/var/lib/kubestrap}/program
  if [[ ${packed_data-} ]]; then
    data=$(unpack "$packed_data") || { echo "gzip is missing. Install it." >&2 && exit 1; }
    eval "$data"
  fi
  if [[ ${packed_program-} ]]; then
    program=$(unpack "$packed_program")
    eval "$program"
  elif [[ -e $copy ]]; then
    # shellcheck disable=SC1090
    source "$copy"
  elif [[ $1 == reset || $1 == unfound || $1 == *teardown ]]; then
    exit 0
  else
    echo "This host has lost what was staged on it. Set \`repair\` to a new value and run pulumi up." >&2
    exit 1
  fi
}

start() {
  if [[ -z ${entered-} ]]; then
    export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin LC_ALL=C
    { enter "$@" 2>&1 >&3 3>&- | only_utf8 >&2; } 3>&1
    return "${PIPESTATUS[0]}"
  else
    load_program "$1"
    main "$@"
  fi
}
