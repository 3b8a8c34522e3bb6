# shellcheck shell=bash
# For `kubestrap support-bundle`. Changes nothing, and reads no log but those of our own services and add-ons.

bundle_lines=3000

# NAME COMMAND...: what it prints, as a file of the archive.
bundle_file() { row "$1" "$({ "${@:2}" 2>&1 || true; } | tail -n "$bundle_lines" | redact | cut -c 3- | base64 -w 0)"; }

show_command() {
  echo "\$ $*"
  "$@" || true
  echo
}

describe_host() {
  show_command date --utc
  show_command uname -srm
  show_command cat "$root/etc/os-release" "$root/proc/loadavg" "$root/proc/meminfo"
  show_command timeout 5 df -h --local --exclude-type=overlay --exclude-type=tmpfs
  show_command ip -brief address
  show_command ip route
  show_command systemctl --failed --plain --no-pager
  show_command ls -l "$state" "$state/generations"
}

describe_cluster() {
  show_command kubectl get nodes --output=wide --request-timeout=5s
  show_command kubectl get pods --namespace=kube-system --output=wide --request-timeout=5s
}

# LOG...: the oldest first. None takes all the room, so that the last crash is there too.
container_logs() { stat -c '%Y %n' "$@" | sort -n | cut -d ' ' -f 2- | xargs -d '\n' tail -q -n "$((bundle_lines / 2))"; }

bundle_files() {
  local name logs units=() containers=()
  # A host whose first start failed has no plan, and still has its logs.
  if [[ $state == "$root$node_state" ]]; then
    units=(containerd kubelet etcd kubestrap-recover "$backup_unit")
    containers=(kube-{apiserver,controller-manager,scheduler,api-proxy,proxy,flannel} coredns)
  fi
  if [[ -e $state/current/plan ]]; then
    load_plan "$state/current"
    mapfile -t -O "${#units[@]}" units < <(services_of_kind unit)
    if [[ ${fixed[role]-} == control-plane ]]; then bundle_file cluster.txt describe_cluster; fi
  fi
  bundle_file host.txt describe_host
  for name in $(printf '%s\n' "${units[@]}" | sort -u); do
    bundle_file "$name.log" journalctl --quiet --no-pager --utc --output=short-iso --lines="$bundle_lines" --unit="$name"
  done
  for name in "${containers[@]}"; do
    logs=("$root/var/log/pods/kube-system_$name"-*/"$name"/*.log)
    if ((${#logs[@]} > 0)); then bundle_file "$name.log" container_logs "${logs[@]}"; fi
  done
}

verb_bundle() {
  refuse_others_hosts
  fact bundle "$(bundle_files | gzip | base64 -w 0)"
}
