# shellcheck shell=bash
# A new kubelet must itself start the pod through which it reaches the API, so its first requests fail and it backs off.
# Its Node is then late, and pods that arrive before it has read the Services wait ten seconds more.
# One restart as each obstacle clears ends the back-off.

first_start_unit=kubestrap-first-start

# In the background: the token comes from a later command, and workers must not wait for their turn in `roll`.
first_start_of_worker() {
  stop_first_start
  systemd-run --quiet --collect --unit "$first_start_unit" /bin/bash "$state/program" first_start "$timeout"
}

stop_first_start() { is_stopped "$first_start_unit" || systemctl stop "$first_start_unit" 2>/dev/null || true; }

# Its failures are left for the probes to report, with the logs.
finish_first_start() {
  timeout=20 until_deadline "the kubelet's certificate" is_stopped "$first_start_unit" || stop_first_start
}

# Not part of `join`, where each control plane would wait for the API server of the one before.
first_start_of_control_plane() {
  wait_unless_done kube-apiserver
  systemctl restart kubelet
  rm "$state/starting"
}
