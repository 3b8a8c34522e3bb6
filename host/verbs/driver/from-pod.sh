# shellcheck shell=bash
# The driver's probe is a pod of the sandbox's image, which has no tools. So the host's own run in its network.

sandbox_image() { ctr containers list 'labels."io.cri-containerd.kind"==sandbox' | sed -nE '2s/^\S+ +(\S+).*/\1/p'; }

# POD CONTAINER_ID: sets $task_pid. The process of a runtime such as gVisor or Kata is not the pod's own.
is_within_reach() {
  local id=$2
  find_task
  [[ $task_pid && $(cat "/proc/$task_pid/root/etc/hostname" 2>/dev/null) == "$1" ]]
}

# NAME [SERVER]: by the pod's resolver file alone, whatever the host's /etc says.
resolve_in_pod() {
  # shellcheck disable=SC2016
  sed "${2:+s/^nameserver .*/nameserver $2/}" "/proc/$task_pid/root/etc/resolv.conf" |
    nsenter --target "$task_pid" --net unshare --mount bash -c \
      'mount -t tmpfs none /etc && cat >/etc/resolv.conf && RES_OPTIONS="timeout:1 attempts:1" getent -s dns ahosts "$0"' "$1"
}

# ADDRESS PORT
connect_from_pod() {
  # shellcheck disable=SC2016
  nsenter --target "$task_pid" --net timeout 2 bash -c ': <>"/dev/tcp/$0/$1"' "$1" "$2"
}

# POD CONTAINER_ID resolve|connect ARGUMENT...
from_pod() {
  if ! is_within_reach "$1" "$2"; then
    echo out-of-reach
  elif [[ $3 == resolve ]]; then
    resolve_in_pod "${@:4}"
  else
    connect_from_pod "${@:4}"
  fi
}
