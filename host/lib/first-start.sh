# shellcheck shell=bash
# A new kubelet must itself start the pod through which it reaches the API, so its first requests fail and it backs off.
# Its Node is then late, and pods that arrive before it has read the Services wait ten seconds more.
# One restart as each obstacle clears ends the back-off.

# Failures are left for `roll` to report, with the logs.
first_start_of_worker() {
  local timeout=20
  until_deadline "the API proxy" is_healthy kube-api-proxy || return 0
  if [[ ! -e $root${setting[kubelet_certificate]} ]]; then
    systemctl restart kubelet
    until_deadline "the kubelet's certificate" test -e "$root${setting[kubelet_certificate]}" || return 0
  fi
  systemctl restart kubelet
}

# Not part of `join`, where each control plane would wait for the API server of the one before.
first_start_of_control_plane() {
  wait_unless_done kube-apiserver
  systemctl restart kubelet
  rm "$state/starting"
}
