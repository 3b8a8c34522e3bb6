# shellcheck shell=bash
# The end of a pool's user data: fetches the payload of `enlist` from the cluster, and runs it.
# shellcheck disable=SC2154 # What comes before it sets $urls, $ca and $token.

fetch_payload() {
  local url
  printf %s "$ca" >/run/kubestrap-ca.crt
  for url in "${urls[@]}"; do
    echo "Authorization: Bearer $token" | curl -q --fail --silent --show-error --globoff --noproxy '*' --connect-timeout 5 \
      --max-time 60 --cacert /run/kubestrap-ca.crt --header @- "$url" | sed -nE 's/.*"script": ?"([^"]+)".*/\1/p' | base64 -d && return
  done
  echo "No control plane gave this pool's settings. If its token has expired, run pulumi up, and boot from the new user data." >&2
  return 1
}

set -o pipefail
export USER=root
for attempt in {1..10}; do
  payload=$(fetch_payload) && (set -- enlist && eval "$payload") && exit
  sleep $((attempt * 5))
done
exit 1
