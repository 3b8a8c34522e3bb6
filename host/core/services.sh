# shellcheck shell=bash
# Starts and restarts services, and reads their logs. A service is a systemd unit, a static pod, or a bare check.

reload_units() {
  if [[ ${units_changed-} ]]; then systemctl daemon-reload; fi
  units_changed=
}

# services_of_kind KIND...
services_of_kind() {
  local kind service
  for kind; do
    for service in "${services[@]}"; do if [[ ${kind_of[$service]} == "$kind" ]]; then echo "$service"; fi; done
  done
}

# The kubelet links the log of each container under a name that ends with the container's id.
pod_logs() {
  local log
  for log in "$root/var/log/containers/$1-${node}_kube-system_$1"-*.log; do echo "$log"; done
}

tasks=$root/run/containerd/io.containerd.runtime.v2.task/k8s.io

# Sets $task_pid to the running process of the container $id, if any.
find_task() {
  task_pid=''
  read -r task_pid 2>/dev/null <"$tasks/$id/init.pid" || true
  [[ -d $root/proc/$task_pid ]] || task_pid=''
}

# LOG: sets $id to its container's, and $task_pid.
container_of() {
  id=${1##*-} id=${id%.log}
  find_task
}

# A kubelet that is stopped just as a container starts never makes that link, so the runtime is asked too.
list_unlinked_containers() {
  local spec key=io.kubernetes.cri
  while read -r spec; do
    grep -qsF "\"$key.container-name\":\"$1\"" "$spec" || continue
    grep -qsF "\"$key.sandbox-namespace\":\"kube-system\"" "$spec" || continue
    spec=${spec%/*}
    echo "${spec##*/}"
  done < <(grep -lsF "\"$key.sandbox-name\":\"$1-$node\"" /dev/null "$tasks"/*/config.json)
}

# Sets $pid to the service's running process, if any, and $given_up if systemd has. Adds each of its starts to $starts.
inspect() {
  local log id task_pid properties
  pid='' given_up=''
  case ${kind_of[$1]} in
    unit)
      properties=$(systemctl show --property MainPID,InvocationID,ActiveState "$1")
      if [[ $properties == *ActiveState=failed* ]]; then given_up=yes; fi
      if [[ $properties =~ MainPID=([1-9][0-9]*) ]]; then pid=${BASH_REMATCH[1]}; fi
      if [[ $properties =~ InvocationID=([0-9a-f]+) ]]; then starts[${BASH_REMATCH[1]}]=; fi
      ;;
    pod)
      for log in $(pod_logs "$1"); do
        container_of "$log"
        starts[$id]='' pid=${task_pid:-$pid}
      done
      [[ $pid ]] || for id in $(list_unlinked_containers "$1"); do
        find_task
        starts[$id]='' pid=${task_pid:-$pid}
      done
      ;;
    *) pid=none ;;
  esac
}

is_stopped() { ! systemctl is-active --quiet "$1"; }

# SERVICE PID. A kubelet that sees a new manifest while the old pod still runs looks again only 10 to 15 s later.
# It removes the pod's slice last of all.
retire_pod() {
  local manifest=${setting[manifests]-}/$1.yaml
  [[ ${change_of[$manifest]-} == replace && -e $root$manifest ]] || return 0
  [[ $(cat "$root/proc/$2/cgroup" 2>/dev/null) =~ kubepods[a-z-]*-pod[0-9a-f_]+\.slice ]] || return 0
  rm "$root$manifest"
  until_deadline "$1 to stop" is_stopped "${BASH_REMATCH[0]}" || true
}

# restart SERVICE PID CHANGED_PATH...: makes a service take up its files. Sets $replaced to the process that must end.
restart() {
  local service=$1 running=$2 manifest=${setting[manifests]-}/$1.yaml
  replaced=$running
  if [[ ${kind_of[$service]} == unit ]]; then
    say "Restarting $service"
    # One that hit its start limit would refuse.
    [[ $running ]] || systemctl reset-failed "$service" 2>/dev/null || true
    # A failure to start shows in the probe, with the log.
    systemctl restart "$service" 2>/dev/null || true
  elif [[ " ${*:3} " == *" $manifest "* ]]; then
    say "Restarting $service"
  elif [[ $running && ${reload_signal_of[$service]} ]]; then
    say "Reloading $service"
    kill -s "${reload_signal_of[$service]}" "$running" 2>/dev/null || true
    replaced=
  elif [[ $running ]]; then
    say "Restarting $service"
    kill -s TERM "$running" 2>/dev/null || true
  fi
}

# UNIT [ended]
unit_log() {
  local without_last_run='s/\(.*\n\)[^\n]*Scheduled restart job.*/\1/'
  journalctl --unit "$1" --lines 2000 --output cat --no-pager 2>&1 | sed -z "${2:+$without_last_run}" | tail -n 15 | redact
}

# SERVICE [ended]: `ended` leaves out a run that has just begun, which has not yet said why it will crash.
service_log() {
  local service=${logs_of[$1]} ended=${2-} log id task_pid newest=
  for log in $(pod_logs "$service"); do
    container_of "$log"
    if [[ $log -nt $newest && ! ($ended && $task_pid) ]]; then newest=$log; fi
  done
  if [[ ${kind_of[$service]} == unit || $service == containerd ]]; then
    echo "The log of $service ends with:"
    unit_log "$service" "$ended"
  elif [[ $newest ]]; then
    echo "The log of $service ends with:"
    tail -n 15 "$newest" | cut -d ' ' -f 4- | redact
  else
    echo "It has not started. The kubelet says of it:"
    journalctl --unit kubelet --lines 500 --output cat --no-pager 2>&1 | sed -n "/^E.*$service/p" | tail -n 3 | redact
  fi
}
