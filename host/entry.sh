# shellcheck shell=bash
# The start of every payload: becomes root, leaves the SSH session and hands over to the host program.
# shellcheck disable=SC2154 # The fixed command line sets $payload.

enter() {
  local sudo=() refusal
  export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin LC_ALL=C
  if [[ ! -d /run/systemd/system ]]; then
    echo "This host does not run systemd, which kubestrap needs. Use another operating system image." >&2
    return 1
  fi
  if ((EUID != 0)); then
    sudo=(sudo -n)
    if ! refusal=$(sudo -n true 2>&1); then
      echo "$USER cannot become root: $refusal" >&2
      echo "Give $USER passwordless sudo, with no 'requiretty', or set ssh.user to root." >&2
      return 1
    fi
  fi
  # In a scope of its own the command survives the end of the session.
  printf 'entered=yes\n%s\n' "$payload" | "${sudo[@]}" systemd-run --scope --quiet --collect bash -s -- "$@"
}

# `stage` carries the program, and the other commands run the copy that it left.
load_program() {
  local copy=${KUBESTRAP_STATE-/var/lib/kubestrap}/program
  if [[ -n ${program-} ]]; then
    eval "$program"
  elif [[ -e $copy ]]; then
    # shellcheck disable=SC1090
    source "$copy"
  elif [[ $1 == reset || $1 == unfound || $1 == teardown ]]; then
    exit 0
  else
    echo "This host has lost what was staged on it. Set \`repair\` to a new value and run pulumi up." >&2
    exit 1
  fi
}

start() {
  if [[ -z ${entered-} ]]; then
    enter "$@"
  else
    load_program "$1"
    main "$@"
  fi
}
