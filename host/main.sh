# shellcheck shell=bash
# The end of each generation's program, which `src/protocol/host-program.ts` joins. A command's payload defines `command_data`,
# which sets its variables. Run by hand or at boot, there is no payload.

finish() {
  local status=$?
  trap - EXIT
  if ((status != 0)); then
    say "$verb failed on ${node:-this host}."
    "$on_failure"
  fi
  exit "$status"
}

# A pool's commands have one of their own, as they may come while its cluster's drain a node.
lock_file() { echo "$root/run/${state##*/}${pool_id:+-$pool_id}.lock"; }

take_lock() {
  exec 9>"$(lock_file)"
  flock --wait "$timeout" 9 || fail "Another kubestrap command still runs here. Let it end, and run pulumi up again."
}

# Another stack may still know this worker's address as a control plane's.
refuse_verb() {
  declare -F command_data >/dev/null || fail "Usage: bash $state/program erase"
  if [[ $verb == unfound || $verb == *teardown ]]; then exit 0; fi
  if [[ $verb == pool_* ]]; then fail "This pool's kubestrap is older than its cluster's. Upgrade the package in this stack."; fi
  fail "This host is not a control plane of the cluster. Run pulumi up in the cluster's stack, with no --target, and then here."
}

main() {
  set -euo pipefail
  shopt -s nullglob inherit_errexit
  umask 022
  cd /
  # Our tools get no variable of whoever started this. A backup's are its unit's, and its upload script needs them.
  # shellcheck disable=SC2046
  [[ ${1-} == backup ]] || export -n PATH $(compgen -e)
  export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin LC_ALL=C KUBERC=off
  # A cut connection must not stop the work halfway.
  trap '' HUP PIPE
  verb=${1-} on_failure=true
  declare -F "verb_$verb" >/dev/null || refuse_verb
  trap finish EXIT
  if declare -F command_data >/dev/null; then command_data; fi
  read_control_planes
  # These run beside the command that holds the lock.
  if [[ ! $verb =~ ^(ask|attend|backup|bundle|prepare_.*|report|watch)$ ]]; then take_lock; fi
  "verb_$verb" "${@:2}" </dev/null
  if [[ ${receipt-} ]]; then fact receipt "$receipt"; fi
}
