# shellcheck shell=bash
# keepalived holds the API's virtual IP. It starts with the kubelet.

# The interface of the attached network that has this address.
interface_for() {
  local line
  while read -r line; do
    [[ $line != default* && $line != *' via '* && $line =~ dev\ ([^ ]+) ]] || continue
    # The holder of an IPv6 address has a route to it alone, which is as good.
    echo "${BASH_REMATCH[1]}"
    return
  done < <(ip "-$(family_of "$1")" route show match "$1")
  return 1
}

is_keepalived_confined() {
  has_selinux && [[ $(<"$root/sys/fs/selinux/enforce") == 1 ]] &&
    [[ $(stat -Lc %C "$(command -v keepalived)" 2>/dev/null) == *:keepalived_exec_t:* ]] &&
    [[ $(semodule --list-modules 2>/dev/null) != *permissive_keepalived_t* ]]
}

check_virtual_ip() {
  [[ ${setting[virtual_ip]-} ]] || return 0
  command -v keepalived >/dev/null || echo "keepalived, which virtualIp needs, is missing. Install that package."
  if is_keepalived_confined; then
    echo "SELinux keeps keepalived from the API's port and from /run/$vip_unit. Run: semanage permissive --add keepalived_t"
  fi
  if [[ ${setting[vip_interface]} ]]; then
    ip link show dev "${setting[vip_interface]}" >/dev/null 2>&1 ||
      echo "There is no interface ${setting[vip_interface]}. Correct virtualIp.interfaceName, or remove it."
  elif ! interface_for "${setting[virtual_ip]}" >/dev/null; then
    echo "${setting[virtual_ip]} is on no network that this host is attached to. Correct virtualIp.address."
  fi
}

# Clients come as soon as `objects` has ended.
wait_for_virtual_ip() {
  if is_skipped virtual_ip; then return; fi
  until_deadline "the virtual IP" probe_http --globoff --cacert "$root${setting[ca_bundle]}" \
    "https://$(with_port "${setting[virtual_ip]}" 6443)/readyz" ||
    fail "The API does not answer at ${setting[virtual_ip]}: $last_output" \
      "Give virtualIp an address that nothing else has, and a routerId that no other VRRP router has." "$(unit_log "$vip_unit")"
}
