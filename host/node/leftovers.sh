# shellcheck shell=bash
# Others' files that would take the place of ours, though they have other names.

# others_among PATH...: prints those, less $root, that are in neither the loaded plan nor the live one.
others_among() {
  local path
  for path; do
    path=${path#"$root"}
    [[ ! -e $root$path || ${service_of[$path]-} ]] || exists "$state/current/files$path" || echo "$path"
  done
}

# containerd takes the first by name, and ours writes its own only if there is none. Multus hands over to ours.
list_other_networks() {
  local path ours=${setting[pod_network]} has_ours=''
  [[ $ours ]] && ! is_moving_network || return 0
  if ! is_containerd_ours || { [[ -e $root$ours ]] && is_claimed; }; then has_ours=yes; fi
  while read -r path; do
    if [[ $has_ours ]] && { [[ $path > $ours ]] || [[ $path == "$ours" && -e $state/claim ]] || grep -q multus "$root$path"; }; then continue; fi
    echo "$path would give pods another network. Move it away."
  done < <(others_among "$root${ours%/*}"/*.{conf,conflist,json})
}

# The kubelet reads every file there, a backup too, and runs any one of those that have the same name.
list_other_pods() {
  local path ours
  ours=$(services_of_kind pod | paste -sd '|')
  while read -r path; do
    if is_adopting && [[ $path == */etcd.yaml ]]; then
      continue
    elif ! is_claimed && ! is_adopting; then
      echo "$path would run as a static pod. Move it away, or put it in host.staticPods."
    elif [[ -f $root$path ]] && grep -Eq "^ {1,4}name: ($ours)\s*$" "$root$path"; then
      echo "$path is a copy of one of our static pods, and may run in its place. Move it out of that directory."
    fi
  done < <(others_among "$root${setting[manifests]}"/*)
}

list_containerd_leftovers() {
  local path needed='SystemdCgroup\s*=\s*false|(disabled_plugins|state|conf_dir|conf_template|bin_dir)\s*=.*[a-z]'
  is_containerd_ours || return 0
  # containerd puts this directory first on its PATH.
  while read -r path; do
    echo "$path would run in place of ours. Move it away."
  done < <(others_among "$root"/opt/containerd/bin/{runc,containerd-shim-runc-v2})
  if is_claimed; then return; fi
  while read -r path; do
    if grep -Eq "^\s*($needed)" "$root$path"; then echo "$path overrides settings that the cluster needs. Move it away."; fi
  done < <(others_among "$root"/etc/containerd/conf.d/*.toml)
}

# At boot the last by name wins.
list_later_sysctls() {
  local path entry
  while read -r path; do
    [[ ${path##*/} > ${setting[sysctls_file]##*/} ]] || continue
    for entry in "${sysctls[@]}"; do
      if tr -d ' \t' <"$root$path" | grep "^-\?${entry%%=*}=" | grep -vxFe "${entry// /}" -e "-${entry// /}" >/dev/null; then
        echo "$path would change ${entry%%=*} at the next boot. Remove that line."
      fi
    done
  done < <(others_among "$root"/{etc,run,usr/lib}/sysctl.d/*.conf)
}

list_network_leftovers() {
  local link range route
  [[ ${setting[pod_network]} ]] && ! is_claimed || return 0
  for link in ${setting[links]}; do
    if [[ -e $root/sys/class/net/$link ]]; then echo "Another network left the interface $link. Run: ip link delete $link"; fi
  done
  for range in ${fixed[network.podCidrs]//,/ }; do
    if read -r route < <(ip "-$(family_of "$range")" route show root "$range" 2>/dev/null); then
      echo "The host has a route into the pods' range: $route. Remove it, or choose other network.podCidrs."
    fi
  done
}

check_leftovers() {
  list_other_networks
  list_other_pods
  list_containerd_leftovers
  list_later_sysctls
  list_network_leftovers
}
