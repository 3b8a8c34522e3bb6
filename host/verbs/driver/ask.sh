# shellcheck shell=bash
# Runs commands for the driver, with this host's tools and credentials, and reports how each went.

# PORT/PROTOCOL...: reads addresses, and prints "ADDRESS PORT..." for each that has some blocked.
list_blocked_hosts() {
  local at blocked started=0
  while read -r at; do
    ((++started <= 32)) || wait -n || true
    { blocked=$(blocked_ports "$at" "$@") && [[ $blocked ]] && echo "$at $blocked"; } &
  done
}

etcd_versions_at() {
  local keys=$generation/files${setting[etcd_credentials]}
  curl -q --silent --globoff --noproxy '*' --max-time 3 --cacert "$keys/ca.crt" --cert "$keys/server.crt" \
    --key "$keys/server.key" "$(client_url "$1")/version"
}

# ADDRESS...: a line for each, which is empty if it does not answer.
api_versions_at() {
  local at
  for at; do
    curl -q --fail --silent --globoff --noproxy '*' --max-time 3 --cacert "$root${setting[ca_bundle]}" \
      --cert "$root${setting[kubelet_certificate]}" "https://$(with_port "$at" 6443)/version" | tr -d '\n' || true
    echo
  done
}

# PATH CURL_ARGUMENT...: as the administrator, in a fifth of kubectl's time.
request_api() {
  local keys=${setting[ca_bundle]%/*}/super-admin from=$root server=${setting[local_api]}
  if [[ ! -e $from$keys.crt ]]; then
    # The host is kubeadm's: our keys are only staged, and its certificate lacks the loopback address.
    read_claim
    from=$generation/files server=https://$(with_port "${claim[identity]##* }" 6443)
  fi
  exec curl -q --silent --show-error --globoff --noproxy '*' --max-time 20 --cacert "$from${setting[ca_bundle]}" \
    --cert "$from$keys.crt" --key "$from$keys.key" "${@:2}" "$server$1"
}

# PATH: of a watch. Prints nothing if that ends first.
first_event() {
  local event=''
  read -r event < <(request_api "$1" --no-buffer --fail) || true
  kill $! 2>/dev/null || true
  echo "$event"
}

# NODE: the script comes on stdin, and is kept off the command line.
run_users_check() {
  local script
  script=$(cat)
  NODE=$1 HOME=$root/root KUBECONFIG=$root${setting[admin_kubeconfig]} PATH=$root${setting[bin]}:$PATH \
    timeout "$timeout" bash -e <(echo "$script") 2>&1 </dev/null | tail -n 10 | redact >&2
}

answer_question() {
  case $1 in
    kubectl) kubectl "${@:2}" ;;
    request) request_api "$3" --request "$2" --write-out '\n%{http_code}' ${4:+--header "Content-Type: $4" --data-binary @-} ;;
    first-event) first_event "$2" ;;
    etcdctl) etcdctl "${@:2}" ;;
    redact) redact ;;
    has) command -v "$2" ;;
    fetch) curl -q --silent --globoff --noproxy '*' --max-time 1 "$2" ;;
    probe) probe_http "$2" ;;
    registration) passes_probe registration ;;
    blocked) list_blocked_hosts "${@:2}" ;;
    uncordon) remove_our_cordon "$2" ;;
    etcd-versions) etcd_versions_at "$2" ;;
    api-versions) api_versions_at "${@:2}" ;;
    filled-volumes) filled_volumes ;;
    verdict) echo "$2" | write_atomically "$verdict_file" ;;
    sandbox-image) sandbox_image ;;
    from-pod) from_pod "${@:2}" ;;
    etcd-alarms) etcd_alarms ;;
    users-check) run_users_check "$2" ;;
    maintenance) maintenance_record "$2" ;;
    maintained) note_maintenance "$2" 'done' ;;
    reboot) [[ ! -e $reboot_mark ]] || reboot ;;
    kubeadm) answer_about_kubeadm "${@:2}" ;;
    bypass-flannel) stop_routing_through_flannel ;;
    clear-flannel) clear_flannel ;;
    cleanup) run_cleanup "${@:2}" ;;
    plain-secrets) list_plain_secrets ;;
    encrypted) list_encrypted ;;
    # The objects stay on the host, and so does a refusal, which could quote a Secret.
    rewrite) kubectl get "$2" --all-namespaces --output json | kubectl replace --validate=false --filename - >/dev/null 2>&1 ;;
    back-up) [[ -z ${setting[backup_schedule]} ]] || systemctl start --no-block "$backup_unit" ;;
  esac
}

report_answer() {
  local output
  output=$(answer_question "${question[@]}" < <(printf %s "$question_input" 2>/dev/null) | base64 -w 0) || fact failed yes
  fact stdout "$output"
}

answer_one() {
  local errors
  if [[ ${question[0]} != kubeadm ]]; then
    is_ours || fail "This host is no longer $node of this cluster."
    load_plan "$state/current"
  fi
  { errors=$(report_answer 2>&1 >&3); } 3>&1
  if [[ $errors ]]; then fact stderr "$(encoded "$errors")"; fi
  fact answered yes
}

# Further questions come on descriptor 8, each after a line with its size. Becoming root for each would take thrice as long.
verb_ask() {
  local size
  answer_one
  while read -r size 2>/dev/null <&8; do
    question_input=''
    eval "$(head -c "$size" <&8)"
    command_data
    answer_one
  done
}
