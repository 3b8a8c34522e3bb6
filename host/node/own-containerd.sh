# shellcheck shell=bash
# For `containerd.managed: false`: the host's own containerd is never set up, stopped or removed.

is_containerd_ours() { [[ ${fixed[containerd.managed]-true} == true ]]; }

check_containerd() {
  local pid settings
  if is_containerd_ours || has_joined; then return; fi
  pid=$(systemctl show --property MainPID containerd)
  if [[ ! $pid =~ =([1-9][0-9]*) ]]; then
    echo "containerd does not run here. Install and start it, or remove containerd.managed."
    return
  fi
  settings=$("$root/proc/${BASH_REMATCH[1]}/exe" config dump 2>/dev/null) || return 0
  local remedy="in /etc/containerd/config.toml, and restart containerd."
  if grep -Eq '^disabled_plugins.*\bcri\b' <<<"$settings"; then echo "Take cri out of disabled_plugins $remedy"; fi
  [[ $settings == *'SystemdCgroup = true'* ]] || echo "Set SystemdCgroup = true for runc $remedy"
  [[ -z ${setting[pod_network]} || $settings == *"${setting[cni_bin]}"* ]] || echo "Add ${setting[cni_bin]} to the CNI's bin_dirs $remedy"
}

# What our own containerd does by its `conf_template`.
write_pod_network() {
  local text ranges
  await "a pod range for $node" own_pod_ranges
  read -ra ranges <<<"$last_output"
  text=$(<"$root${setting[pod_network_template]}")
  text=${text//'{{.PodCIDR}}'/${ranges[0]}}
  text=${text//'{{index .PodCIDRRanges 0}}'/${ranges[0]}}
  echo "${text//'{{index .PodCIDRRanges 1}}'/${ranges[-1]}}" | write_atomically "$root${setting[pod_network]}"
}
