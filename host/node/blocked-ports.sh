# shellcheck shell=bash
# Finds ports that are blocked between nodes, before anything listens on them: a host's refusal shows that the way to it
# is open. A firewall that answers as a closed port would goes unnoticed.

# gets_through ADDRESS PORT/PROTOCOL
gets_through() {
  local answer
  if [[ $2 == */udp ]]; then
    answer=$( (exec 3<>"/dev/udp/$1/${2%/*}" && echo >&3 && read -r -t 2 -u 3) 2>&1) && return
  else
    # shellcheck disable=SC2016
    answer=$(timeout 2 bash -c ': <>"/dev/tcp/$0/$1"' "$1" "${2%/*}" 2>&1) && return
  fi
  [[ $answer == *'Connection refused'* ]]
}

# blocked_ports ADDRESS PORT/PROTOCOL...: prints them on one line. Each has a second try, as the host may just have booted.
blocked_ports() {
  local port
  for port in "${@:2}"; do gets_through "$1" "$port" || gets_through "$1" "$port" || echo "$port" & done | sort -n | paste -sd ' '
}

# "NAME ADDRESS PORT..." for each other control plane that has some blocked, with "?" for a name if it may be off.
list_blocked_control_planes() {
  local name
  for name in "${!wanted_state[@]}"; do
    [[ ${wanted_state[$name]} == active && $name != "$node" ]] || continue
    (
      blocked=$(blocked_ports "${wanted_address[$name]}" "$@")
      [[ $blocked ]] || exit 0
      if [[ $blocked == "$*" ]] && ! gets_through "${wanted_address[$name]}" 22/tcp; then name='?'; fi
      echo "$name ${wanted_address[$name]-} $blocked"
    ) &
  done | sort
}

# Silence from some control planes may only mean that they are off, which must not keep a new host out.
check_firewall() {
  local found name at blocked ports=(6443/tcp) deadline=$((SECONDS + boot_seconds))
  if is_claimed || ((${#peers[@]} == 0)); then return; fi
  if is_control_plane; then ports=(2379/tcp 2380/tcp 6443/tcp 10250/tcp); fi
  while found=$(list_blocked_control_planes "${ports[@]}") && (($(grep -c '^?' <<<"$found") == ${#peers[@]})); do
    if ((SECONDS >= deadline)); then
      echo "No other control plane can be reached from here on ${ports[*]}. Open that between nodes, or raise ssh.waitSeconds."
      return
    fi
    sleep 1
  done
  while read -r name at blocked; do
    [[ -z $name || $name == '?' ]] || echo "$name at $at cannot be reached from here on $blocked. Open that between nodes."
  done <<<"$found"
}
