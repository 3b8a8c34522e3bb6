# shellcheck shell=bash
# Runs in a unit of its own, from a worker's `join` until its kubelet has a certificate. Takes the longest wait.

# On stdin, the token stays off the command line.
is_token_accepted() {
  [[ $(<"$root${setting[bootstrap_kubeconfig]}") =~ [a-z0-9]{6}\.[a-z0-9]{16} ]] || return
  echo "Authorization: Bearer ${BASH_REMATCH[0]}" |
    probe_http --cacert "$root${setting[ca_bundle]}" --header @- "${setting[local_api]}/version" 2>/dev/null
}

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
