# shellcheck shell=bash
# Runs before each start of keepalived, whose configuration must name an interface. Takes the address.

verb_prepare_virtual_ip() {
  local name
  name=$(interface_for "$1") || fail "keepalived waits for an interface on the network of $1."
  echo "interface $name" >"$root/run/$vip_unit/interface.conf"
}
