# shellcheck shell=bash
# Checks the host, and puts a new generation and all that it needs beside the live one. Changes nothing that runs.

discard_staged() {
  stop_temporary_containerd
  rm -rf "$state/generations/$nonce"
  say "Nothing that runs was changed, here or on any other host."
}

verb_stage() {
  refuse_others_hosts
  nonce=$(date -u +%Y%m%dT%H%M%SZ)-$RANDOM$RANDOM
  on_failure=discard_staged
  clear_plan
  eval "$plan"
  preflight
  fetch_downloads
  write_generation
  note_pulled_images
  pull_images
  printf %s "$program" | write_atomically "$state/program"

  fact nonce "$nonce"
  if has_etcd_data; then fact etcd-data yes; fi
  fact time "$(printf '%(%s)T')"
  if has_kubelet_certificate; then fact kubelet-certificate "$(kubelet_certificate)"; fi
}
