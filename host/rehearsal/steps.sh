# shellcheck shell=bash
# What the copy of the control plane must do. Each step prints why it does not.

# await_scratch POD WHAT COMMAND...: gives up as soon as the pod that was started last has ended.
await_scratch() {
  local deadline=$((SECONDS + timeout)) output
  until output=$("${@:3}" 2>&1); do
    expose_scratch_to_oom
    if [[ ! -d /proc/$scratch_pid ]]; then
      fail "$1 does not start. Its log ends with:" "$(tail -n 8 "$scratch/run/$1.log" | redact)"
    elif ((SECONDS >= deadline)); then
      fail "$2 after $timeout s: $(tail -n 3 <<<"$output" | redact)" "The log of $1 ends with:" "$(tail -n 8 "$scratch/run/$1.log" | redact)"
    fi
    sleep 0.2
  done
}

is_scratch_ready() {
  in_scratch curl -q --silent --show-error --noproxy '*' --max-time 3 --cacert "$generation/files${setting[ca_bundle]}" \
    "${setting[local_api]}/readyz" | sed '/^\[+\]/d' >"$scratch/run/readiness"
  [[ $(<"$scratch/run/readiness") == ok ]] || fail "$(<"$scratch/run/readiness")"
}

# Those that the live API server keeps in etcd.
list_stored_resources() {
  local served_elsewhere
  # shellcheck disable=SC2016
  served_elsewhere=$(kubectl get apiservices --request-timeout 20s --output 'jsonpath={range .items[?(@.spec.service)]}\.{.spec.group}${"\n"}{end}')
  { kubectl api-resources --request-timeout 20s --verbs list,watch --output name 2>/dev/null || true; } |
    grep -v -e '^events\.events\.k8s\.io$' ${served_elsewhere:+-e "$served_elsewhere"}
}

# Secrets are among them, so this decrypts each.
read_every_resource() {
  local served resource readable=() errors
  served=$'\n'$(scratch_kubectl api-resources --verbs list --output name)$'\n'
  for resource in $(list_stored_resources); do
    if [[ $served == *$'\n'$resource$'\n'* ]]; then
      readable+=("$resource")
    elif [[ $(kubectl get "$resource" --all-namespaces --request-timeout 20s --output name 2>/dev/null) ]]; then
      fail "it does not serve $resource, of which the cluster has some."
    fi
  done
  errors=$(IFS=, && scratch_kubectl get "${readable[*]}" --all-namespaces --output name 2>&1 >/dev/null) && return
  errors=$(sed '/^Warning: \|conversion webhook/d' <<<"$errors")
  [[ -z $errors ]] || fail "$errors"
}

write_to_scratch() { scratch_kubectl create secret generic "$scratch_name-$RANDOM" --namespace kube-system --from-literal a=b; }

is_scratch_pod_scheduled() {
  [[ $(scratch_kubectl get pods --namespace kube-system --selector "app=$scratch_name" --output 'jsonpath={.items[*].spec.nodeName}') ]] ||
    fail "$(scratch_kubectl get events --namespace kube-system --no-headers --sort-by .lastTimestamp 2>&1 | grep "$scratch_name")"
}

has_scratch_pod() { [[ $(scratch_kubectl get pods --namespace kube-system --selector "app=$scratch_name" --output name) ]]; }

rehearse_api_server() {
  start_scratch_pod kube-apiserver
  await_scratch kube-apiserver "It is not ready" is_scratch_ready
  timeout=10 await_scratch kube-apiserver "It cannot read what is stored" read_every_resource
  timeout=5 await_scratch kube-apiserver "It takes no write" write_to_scratch
}

# On a live cluster only the leaders do any work, so a change of these would show no harm until most had it.
rehearse_controllers() {
  local scheduler timeout=$((timeout < 60 ? timeout : 60))
  scratch_kubectl create deployment "$scratch_name" --namespace kube-system --image none --replicas 0 >/dev/null
  scratch_kubectl patch deployment "$scratch_name" --namespace kube-system \
    --patch '{"spec":{"replicas":1,"template":{"spec":{"tolerations":[{"operator":"Exists"}]}}}}' >/dev/null
  start_scratch_pod kube-scheduler
  scheduler=$scratch_pid
  start_scratch_pod kube-controller-manager
  await_scratch kube-controller-manager "A Deployment has no pod" has_scratch_pod
  scratch_pid=$scheduler await_scratch kube-scheduler "A Deployment's pod is not scheduled" is_scratch_pod_scheduled
}
