# shellcheck shell=bash
# The API server's way to its KMS plugins, which are services of the user's.

has_users_static_pod() {
  local path
  for path in "${paths[@]}"; do [[ $path != "${setting[manifests]}"/* || ${service_of[$path]} != extras ]] || return 0; done
  return 1
}

check_kms() {
  local socket uid
  for socket in ${setting[kms_sockets]-}; do
    uid=${owner_of[${setting[encryption_config]}]}
    if [[ ! -S $root$socket ]]; then
      # That may be the plugin, which starts with the kubelet.
      has_users_static_pod || echo "No KMS plugin listens at $socket. Start it on every control plane first, or correct kmsSocket."
    elif ! (cd "$root${socket%/*}" && chroot --skip-chdir --userspec "$uid:$uid" / test -w "${socket##*/}"); then
      echo "The API server's user, $uid, may not connect to $socket. Have the plugin's unit give it the socket."
    fi
  done
}

# systemd deletes a service's RuntimeDirectory when it stops, and the pod would keep the folder that has gone.
follow_kms_folders() {
  local socket pid
  is_running kube-apiserver || return 0
  for socket in ${setting[kms_sockets]}; do
    [[ -S $root$socket && -d $root/proc/$pid/root${socket%/*} && ! $root/proc/$pid/root${socket%/*} -ef $root${socket%/*} ]] || continue
    say "Restarting kube-apiserver, as the folder of $socket is new"
    kill -s TERM "$pid"
    return
  done
}
