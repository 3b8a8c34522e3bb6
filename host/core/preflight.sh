# shellcheck shell=bash
# Each check prints the problems that it finds, one a line, with their remedies, and changes nothing.

check_tools() {
  local tool
  for tool in curl tar gzip grep sha256sum ip ss mount umount nsenter unshare getent systemd-sysusers; do
    command -v "$tool" >/dev/null || echo "$tool is missing. Install it."
  done
}

check_architecture() {
  [[ $architecture =~ ^(amd64|arm64)$ ]] || echo "There are no binaries for $architecture. Use an amd64 or arm64 host."
}

check_digests() {
  local name
  [[ -z $(check_architecture) || $verb != stage ]] || return 0
  for name in "${download_of[@]}"; do
    [[ ${url_of[$name]-} ]] || echo "$(option_of "$name").sha256 has no digest for $architecture. Add it."
  done | sort -u
}

check_kernel() {
  local release oldest=${setting[oldest_kernel]} module loading or_else
  release=$(uname -r)
  if ! printf '%s\n' "$oldest" "$release" | sort -VC; then
    echo "Linux $release is older than $oldest, which the cluster's nftables rules need. Upgrade the kernel."
  fi
  command -v modprobe >/dev/null || return 0
  for module in "${modules[@]}" ${setting[rule_modules]-} ${setting[policy_modules]-}; do
    [[ " ${setting[policy_modules]-} " == *" $module "* ]] && or_else=" Only NetworkPolicies need it; see network.policies.enabled." || or_else=''
    if ! loading=$(modprobe --dry-run --verbose "$module" 2>/dev/null); then
      echo "The kernel module $module is missing. Install this kernel's modules package, or reboot into a kernel that has it.$or_else"
    elif [[ $loading =~ install\ [a-z/]*(true|false) ]]; then
      echo "A file in /etc/modprobe.d turns off the kernel module $module. Remove its install line.$or_else"
    fi
  done
}

has_controller() {
  local unified=$root/sys/fs/cgroup/cgroup.controllers
  if [[ -e $unified ]]; then
    [[ " $(<"$unified") " == *" $1 "* ]]
  elif grep -Eqs "^$1\s.*\s0$" "$root/proc/cgroups"; then
    return 1
  fi
}

check_cgroups() {
  local controller
  for controller in cpu cpuset memory pids; do
    has_controller "$controller" || echo "The $controller cgroup is off. Boot with cgroup_enable=$controller, and with no" \
      "cgroup_disable=$controller of your own; on a Raspberry Pi, in /boot/firmware/cmdline.txt."
  done
  if [[ ! -e $root/sys/fs/cgroup/cgroup.controllers && ${setting[allow_cgroup_v1]} != true ]]; then
    echo "The host uses cgroup v1. Boot it with systemd.unified_cgroup_hierarchy=1, or set kubelet.config.failCgroupV1 to false."
  fi
}

check_address() {
  command -v ip >/dev/null || return 0
  if [[ -z $(ip -o address show to "$address") ]]; then
    echo "No interface has the address $address. Set nodes.$node.address to one that the host has," \
      "and ssh.host to the one that Pulumi connects to."
  fi
  if [[ ${setting[secondary_address]} && -z $(ip -o address show to "${setting[secondary_address]}") ]]; then
    echo "No interface has the address ${setting[secondary_address]}. Correct nodes.$node.secondaryAddress."
  fi
}

# Certificates are not backdated, so a host that lags behind their issuer would refuse them.
check_clock() {
  local lag=$((issued_at - $(date +%s)))
  if ((lag > 10)); then
    echo "The clock is at least $lag s behind that of the machine that issued the certificates. Turn on NTP on both."
  elif ((lag > 0)); then
    sleep "$lag"
  fi
}

check_ports() {
  local port listening
  if is_claimed || ! command -v ss >/dev/null; then return; fi
  listening=$(ss -Hltn)
  for port in "${!port_user[@]}"; do
    if is_adopting && [[ ${port_user[$port]} != kube-api-proxy ]]; then continue; fi
    if [[ $listening == *":$port "* ]]; then echo "Port $port, which ${port_user[$port]} needs, is in use. Stop what listens on it."; fi
  done
}

# Where /usr is read-only, containerd comes with the operating system and cannot be uninstalled. An idle one is replaced.
may_replace_containerd() {
  local others=("${tasks%/*}"/*/*)
  [[ ! -w $root/usr ]] && ((${#others[@]} == 0))
}

check_other_installs() {
  local path service remedy replaceable=extras found=() taken=("${paths[@]}")
  if is_claimed || is_adopting; then return; fi
  if may_replace_containerd || ! is_containerd_ours; then replaceable+=' containerd'; fi
  is_control_plane || taken+=("${setting[kubelet_kubeconfig]}")
  for path in "${taken[@]}" "${setting[etcd_data]}/member" "${setting[kubelet_certificate]}"; do
    if exists "$root$path" && [[ " $replaceable " != *" ${service_of[$path]-} "* ]]; then found+=("$path"); fi
  done
  if ((${#found[@]} > 0)); then echo "Another installation left ${found[*]}. Uninstall it, or move them away."; fi
  for service in "${services[@]}"; do
    if [[ ${kind_of[$service]} == unit && " $replaceable " != *" $service "* ]] && systemctl is-active --quiet "$service"; then
      [[ $service == containerd ]] && remedy=", or set containerd.managed to false" || remedy=''
      echo "$service already runs here. Uninstall it, as kubestrap brings its own$remedy."
    fi
  done
}

check_fixed_settings() {
  local name migration=${setting[network_migration]-}
  local -A wanted=()
  [[ -e $state/current ]] && ! is_kubeadms || return 0
  for name in "${!fixed[@]}"; do wanted[$name]=${fixed[$name]}; done
  load_plan "$state/current"
  # Plans from before the option lack it.
  : "${fixed[containerd.managed]:=true}"
  for name in "${!wanted[@]}"; do
    [[ ${fixed[$name]-${wanted[$name]}} != "${wanted[$name]}" ]] || continue
    if [[ $name == network.flannel.enabled ]]; then
      [[ $migration ]] || echo "$name is ${fixed[$name]} on this host. Put it back or, to move the cluster's pods to the other network, set networkMigration."
    elif [[ $name != containerd.managed || ${wanted[$name]} != true ]]; then
      echo "$name is ${fixed[$name]} on this host, and cannot change while it is in the cluster. Put it back."
    fi
  done
}

is_skipped() { [[ " $skipped_checks " == *" ${1//_/-} "* ]]; }

is_past_cloud_init() { [[ $(cloud-init status 2>/dev/null) != *running* ]]; }

# It may yet install packages, mount disks or set up the network. Some hosts run a last script that never ends.
check_cloud_init() {
  if is_claimed || ! command -v cloud-init >/dev/null; then return; fi
  until_deadline "cloud-init to finish" is_past_cloud_init || say "Going on, though cloud-init still runs."
}

# preflight CHECK... A question mark after a name says that skipChecks may hold it.
preflight() {
  local check name found problems=() skippable=''
  for check; do
    name=${check%\?}
    if is_skipped "$name"; then continue; fi
    found=$("check_$name")
    [[ $found ]] || continue
    problems+=("- ${found//$'\n'/$'\n'- }")
    if [[ $name != "$check" ]]; then skippable+=", ${name//_/-}"; fi
  done
  ((${#problems[@]} == 0)) ||
    fail "Preflight found problems on $node:" "${problems[@]}" ${skippable:+"If a check is wrong for this host, name it in skipChecks:${skippable#,}."}
}
