#!/usr/bin/env bash
# traffic.sh write|request ADDRESS: a client that tries once more after a second. Logs each turn as "ok N" or "failed N WHY".
set -u
cd /root/traffic || exit

ask() { curl --silent --show-error --max-time 20 --output /dev/null --write-out '%{http_code}' "$@" 2>&1; }

# The first try may have been stored although its answer was lost.
write() {
  answer=$(ask --cacert ca --cert pair --header 'Content-Type: application/json' \
    --data "{\"metadata\":{\"name\":\"write-$turn\"}}" "https://$1/api/v1/namespaces/default/configmaps")
  [[ $answer == 201 || $answer == 409 ]]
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
