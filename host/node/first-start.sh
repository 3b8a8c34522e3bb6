# shellcheck shell=bash
# A new kubelet must itself start the pod through which it reaches the API, so its first requests fail and it backs off.
# Its Node is then late, and pods that arrive before it has read the Services wait ten seconds more.
# One restart as each obstacle clears ends the back-off. `join` leaves $state/starting, and `roll` does that.

# Its failures are left for the probes to report, with the logs.
first_start_of_worker() {
  local timeout=20
  if ! has_kubelet_certificate && until_deadline "the worker's token" is_token_accepted; then
    has_kubelet_certificate || systemctl restart kubelet || true
    until_deadline "the kubelet's certificate" has_kubelet_certificate || true
  fi
  if has_kubelet_certificate; then systemctl restart kubelet || true; fi
  rm "$state/starting"
}

# Not part of `join`, where each control plane would wait for the API server of the one before.
first_start_of_control_plane() {
  wait_unless_done kube-apiserver
  systemctl restart kubelet
  rm "$state/starting"
}
