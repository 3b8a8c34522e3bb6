# shellcheck shell=bash
# Pulls images ahead of their use, so that a registry's failure stops the run before anything live has changed.

ctr() { CONTAINERD_SUPPRESS_DEPRECATION_WARNINGS=true "$generation/files${setting[bin]}/ctr" --namespace "${namespace:-k8s.io}" "$@"; }

pull_one() {
  local output
  say "Pulling $1"
  output=$(outward ctr --timeout 30m images pull --local --skip-metadata --hosts-dir "$generation/files${setting[registries]}" "$1" 2>&1) ||
    fail "Could not pull $1: ${output##*$'\n'}" \
      "Give the host access to it, or set artifacts.imageRegistry, artifacts.images or containerd.registries."
}

pull_missing() {
  local image present missing=()
  present=$'\n'$(ctr images check --quiet)$'\n'
  for image; do [[ $present == *$'\n'$image$'\n'* ]] || missing+=("$image"); done
  for_each_at_once pull_one "${missing[@]}"
}

pull_missing_images() {
  pull_missing "${images[@]}"
  if [[ ${setting[kubelet_image]} ]]; then namespace=${setting[kubelet_namespace]} pull_missing "${setting[kubelet_image]}"; fi
}

stop_temporary_containerd() { systemctl stop kubestrap-pull 2>/dev/null || true; }

# A change that restarts it may be the repair.
refuse_frozen_containerd() {
  find_restarts
  [[ $to_restart == *" containerd "* ]] ||
    fail "containerd runs, but does not answer: it is frozen or overloaded." \
      "Run systemctl restart containerd on $node, which stops no pod, and then pulumi up." "$(unit_log containerd)"
  say "containerd does not answer, so the images are pulled once it has restarted."
}

pull_images() {
  if systemctl is-active --quiet containerd; then
    if ctr --timeout 15s version >/dev/null 2>&1; then pull_missing_images; else refuse_frozen_containerd; fi
  elif has_joined || ! is_containerd_ours; then
    say "containerd is down, so the images are pulled once it is back."
  else
    # A new host runs no containerd yet, so the staged one fills the same store.
    stop_temporary_containerd
    systemd-run --quiet --collect --unit kubestrap-pull --property Type=notify \
      "$generation/files${setting[bin]}/containerd" --config "$generation/files${setting[containerd_config]}" ||
      fail "containerd does not start. Correct containerd.config. Its log:" "$(unit_log kubestrap-pull)"
    pull_missing_images
    stop_temporary_containerd
  fi
}
