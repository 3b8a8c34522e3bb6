#!/usr/bin/env bash
# traffic.sh write|secret|request ADDRESS: a client that tries once more after a second. Logs each turn as "ok N" or "failed N WHY".
set -u
cd /root/traffic || exit

ask() { curl --silent --show-error --max-time 20 --output /dev/null --write-out '%{http_code}' "$@" 2>&1; }

# The first try may have been stored although its answer was lost.
write() {
  answer=$(ask --cacert ca --cert pair --header 'Content-Type: application/json' \
    --data "{\"metadata\":{\"name\":\"write-$turn\"}}" "https://$1/api/v1/namespaces/default/configmaps")
  [[ $answer == 201 || $answer == 409 ]]
}

# ADDRESS,...: writes through one API server, and reads through the next.
secret() {
  local servers path=api/v1/namespaces/default/secrets
  IFS=, read -ra servers <<<"$1"
  answer=$(ask --cacert ca --cert pair --header 'Content-Type: application/json' \
    --data "{\"metadata\":{\"name\":\"write-$turn\"}}" "https://${servers[turn % ${#servers[@]}]}:6443/$path")
  [[ $answer == 201 || $answer == 409 ]] || return
  if curl --silent --max-time 5 --cacert ca --cert pair "https://${servers[(turn + 1) % ${#servers[@]}]}:6443/$path/write-$turn" |
    grep -q transform; then echo "unreadable $turn"; fi
  sleep 1
}

request() { answer=$(ask --connect-timeout 2 "http://$1") && [[ $answer == 200 ]]; }

for ((turn = 1; ; turn++)); do
  if "$1" "$2" || { first=$answer && sleep 1 && "$1" "$2"; }; then
    echo "ok $turn"
  else
    echo "failed $turn $(date +%T) ${first//$'\n'/ }, and then ${answer//$'\n'/ }"
  fi >>"$1.log"
  sleep 0.5
done
