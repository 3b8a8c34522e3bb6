# shellcheck shell=bash
# The program's control planes, as the payload lists them.

# Fills the wanted_ tables by node name, and $peers with the other active control planes' addresses.
read_control_planes() {
  local entry name status at which
  peers=()
  declare -gA wanted_state=() wanted_address=() wanted_instance=()
  for entry in "${control_planes[@]}"; do
    read -r name status at which <<<"$entry"
    wanted_state[$name]=$status wanted_address[$name]=$at wanted_instance[$name]=$which
    if [[ $status == active && $name != "$node" ]]; then peers+=("$at"); fi
  done
}
