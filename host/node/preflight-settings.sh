# shellcheck shell=bash
# Preflight checks of users' settings against the host.

check_users_files() {
  local path parent owner
  for path in "${paths[@]}"; do
    [[ ${service_of[$path]} == extras ]] || continue
    parent=$root${path%/*} owner=${owner_of[$path]}
    until [[ -e $parent/ || -e $parent ]]; do parent=${parent%/*}; done
    if [[ -d $root$path || ! -d $parent/ || ! -w $parent/ ]]; then
      echo "$path is a directory, or is in none that can be written. Use another path in ${setting[host_options]-host.}files."
    fi
    # Our own accounts are named after their services, and are not there yet.
    if [[ ! $owner =~ ^[0-9]+$ && -z ${kind_of[$owner]-} ]] && ! id "$owner" >/dev/null 2>&1; then
      echo "There is no user $owner to own $path. Add the user, or give an id."
    fi
  done
}

# A module brings its parameters only once it is loaded.
check_sysctls() {
  local entry file
  [[ -z ${setting[users_modules]} ]] || return 0
  for entry in "${sysctls[@]}"; do
    sysctl_file "${entry%%=*}"
    if [[ $entry != net.bridge.* && ! -f $file ]]; then
      echo "The kernel has no parameter ${entry%%=*}. Correct host.sysctls, or add its module to host.kernelModules."
    fi
  done
}

check_mounts() {
  local path
  for path in ${setting[kubelet_mounts]}; do
    if [[ ! -e $root$path && " ${paths[*]}" != *" $path"* ]]; then echo "$path is missing. Make it, or correct kubelet.extraMounts."; fi
  done
}

# Once it forwards, the kernel ignores routers' advertisements, and the default route that came from one runs out.
check_routes() {
  local line file
  [[ " ${sysctls[*]} " == *' net.ipv6.conf.all.forwarding=1 '* ]] && command -v ip >/dev/null || return 0
  while read -r line; do
    [[ $line =~ dev\ ([^ ]+) ]] || continue
    line=net.ipv6.conf.${BASH_REMATCH[1]//.//}.accept_ra
    sysctl_file "$line"
    if [[ $(<"$file") == 1 && " ${sysctls[*]} " != *" $line=2 "* ]]; then
      echo "The host would lose its default IPv6 route once it forwards. Set $line to 2 in host.sysctls."
    fi
  done < <(ip -6 route show default proto ra)
}
