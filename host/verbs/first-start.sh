# shellcheck shell=bash
# Runs in a unit of its own, from a worker's `join` until its kubelet has a certificate. Takes the longest wait.

verb_first_start() {
  load_plan "$state/current"
  until has_kubelet_certificate || is_token_accepted; do
    ((SECONDS < $1)) || return 0
    sleep 0.5
  done
  has_kubelet_certificate || systemctl restart kubelet
  until_deadline "the kubelet's certificate" has_kubelet_certificate || return 0
  systemctl restart kubelet
}
