# shellcheck shell=bash
# Decides whether a service is healthy.

# A service that starts this often during one wait is crashing, and will not recover by the deadline.
crash_limit=3

# A restarted service must keep one process, and its health, for this many seconds.
hold_seconds=2

# The probes that plans name.
probe_http() { curl -q --fail --silent --show-error --noproxy '*' --max-time 3 --output /dev/null "$@"; }
probe_secret_url() { curl_config "$1" | probe_http --globoff --config -; }
probe_containerd() { ctr --connect-timeout 2s --timeout 5s version >/dev/null 2>&1 || fail "it does not answer. Run systemctl restart containerd"; }
probe_command() { timeout 10 "$@" 2>&1 | tail -n 5 | redact; }
probe_nothing() { true; }

# MILLISECONDS PROBE...: the probe, once the process is that old. Start times are in hundredths of a second.
probe_after() {
  local process now
  read -ra process <"/proc/$pid/stat" && read -ra now </proc/self/stat || return
  (((now[21] - process[21]) * 10 >= $1)) || fail "it has only just started"
  "probe_$2" "${@:3}"
}

passes_probe() { last_output=$(eval "probe_${probe_of[$1]}" 2>&1); }

# Sets $pid too.
is_running() {
  local -A starts=()
  inspect "$1"
  [[ $pid ]]
}

is_healthy() { is_running "$1" && passes_probe "$1"; }

holds() {
  local first=$pid
  sleep "$hold_seconds"
  is_healthy "$1" && [[ $pid == "$first" ]]
}

# wait_healthy SERVICE [REPLACED_PID]: on failure, says why and quotes the log.
wait_healthy() {
  local service=$1 replaced=${2-} start=$SECONDS pid earlier announced='' verdict
  local -A starts=()
  inspect "$service"
  earlier=${#starts[@]}
  while true; do
    last_output="it is not running"
    if [[ $pid && $pid == "$replaced" ]]; then
      last_output="the old process still runs"
    elif [[ $pid ]] && passes_probe "$service" && { [[ -z $replaced ]] || holds "$service"; }; then
      return 0
    fi
    verdict="$service has failed."
    [[ -z $given_up ]] || break
    if ((${#starts[@]} - earlier >= crash_limit)); then
      say "$service keeps crashing." "$(service_log "$service" ended)"
      return 1
    fi
    verdict="$service is not healthy after $timeout s: $last_output"
    ((SECONDS < start + timeout)) || break
    [[ $announced ]] || say "Waiting up to $timeout s for $service"
    announced=yes
    pause_since "$start"
    inspect "$service"
  done
  say "$verdict" "$(service_log "$service")"
  return 1
}
