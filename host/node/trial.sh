# shellcheck shell=bash
# A roll stops before a change and before its commit, while the driver tests the cluster. A change that gets no verdict
# is undone, as it may be what keeps the driver out.

verdict_file=$root/run/kubestrap-verdict
silence_seconds=60

# consult before|after. The driver says `wait` now and then, and at last `go` or `stop`.
consult() {
  local heard=$SECONDS
  [[ $is_judged ]] || return 0
  rm -f "$verdict_file"
  fact consult "$1" 2>/dev/null || true
  # The empty line fails once the connection has closed.
  while ((SECONDS - heard < silence_seconds)) && echo 2>/dev/null; do
    if [[ -e $verdict_file ]]; then
      mv "$verdict_file" "$verdict_file.heard"
      case $(<"$verdict_file.heard") in go) return ;; stop) exit 1 ;; esac
      heard=$SECONDS
    fi
    sleep 0.05
  done
  fail "Pulumi was interrupted, or can no longer reach $node, so the change cannot be judged."
}

# [disconnected]: no other node changes meanwhile. That word says that pods on other nodes may be out of reach afterwards.
consult_alone() {
  fact alone "${1-yes}" 2>/dev/null || true
  consult before
}

allocatable() { kubectl get node "$node" --request-timeout 3s --output 'jsonpath={.status.allocatable}' 2>/dev/null || true; }

note_allocatable() { if [[ $is_judged && $to_restart == *" kubelet "* ]]; then allocatable_before=$(allocatable); fi; }

# A kubelet that starts admits its pods by what its Node last said, and would turn them away for good.
restore_allocatable() {
  [[ ${allocatable_before-} ]] || return 0
  systemctl stop kubelet || true
  kubectl patch node "$node" --request-timeout 3s --subresource status --patch "{\"status\":{\"allocatable\":$allocatable_before}}" &>/dev/null || true
}

consult_after_change() {
  if [[ $to_restart == *" kubelet "* || $to_restart == *" containerd "* || -d $former_network ]]; then fact disturbed-pods yes 2>/dev/null || true; fi
  consult after
}

# An error can then name the nodes that an unfinished `up` has changed.
change_annotation() { if [[ $to_restart ]]; then printf ',"kubestrap/changed":"%s"' "$nonce"; fi; }
