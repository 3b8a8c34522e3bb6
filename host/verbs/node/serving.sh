# shellcheck shell=bash
# Reports the kubelet's serving certificate, for the driver to judge. Its key never leaves the host.

verb_serving() {
  local file
  is_ours && [[ -e $state/current ]] || return 0
  load_plan "$state/current"
  file=$generation/files${setting[kubelet_credentials]}/server.crt
  if [[ -s $file && -s ${file%.crt}.key ]]; then fact serving-certificate "$(base64 -w 0 "$file")"; fi
}
