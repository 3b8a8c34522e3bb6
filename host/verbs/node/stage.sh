# shellcheck shell=bash
# Checks the host, and puts a new generation and all that it needs beside the live one. Changes nothing that works.

control_plane_checks=()

discard_staged() {
  local elsewhere=''
  end_rehearsal
  if [[ $verb == stage ]]; then stop_temporary_containerd && elsewhere=", here or on any other host"; fi
  rm -rf "$state/generations/$nonce"
  say "Nothing that runs was changed$elsewhere."
}

# The shim takes the last by name for the newest, so each sorts after the others, whatever the clock says.
name_generation() {
  local stamp other
  stamp=$(date -u +%Y%m%d%H%M%S)
  for other in "$state"/generations/????????T??????Z-*; do
    other=${other##*/} other=${other:0:8}${other:9:6}
    ((stamp > other)) || stamp=$((other + 1))
  done
  nonce=${stamp:0:8}T${stamp:8}Z-$RANDOM$RANDOM
}

# stage_generation CHECK...
stage_generation() {
  name_generation
  on_failure=discard_staged
  clear_plan
  eval "$plan"
  preflight "$@"
  fetch_downloads
  write_generation
}

# In format 1 one program served every generation, from where the shim is now.
adopt_shared_program() {
  local other
  [[ -e $state/program ]] || return 0
  for other in "$state"/generations/*; do [[ -e $other/program ]] || write_atomically "$other/program" <"$state/program"; done
}

# shellcheck disable=SC2154 # `src/protocol/host-program.ts` sets $shim.
publish_staged() {
  printf %s "$program" | write_atomically "$generation/program"
  if [[ ! -e $state/program || $(<"$state/program") != "$shim" ]]; then
    adopt_shared_program
    printf %s "$shim" | write_atomically "$state/program"
  fi
  if [[ ${entry_script-} ]]; then echo "$entry_script" | write_atomically "$state/entry"; fi
  fact nonce "$nonce"
}

verb_stage() {
  refuse_others_hosts
  stage_generation cloud_init\? tools\? architecture digests kernel\? cgroups\? address\? routes\? clock\? ports\? firewall\? \
    forwarding\? mtu\? host_ports\? adoption other_installs leftovers\? overrides\? containerd\? fixed_settings resolver\? \
    network_move users_files\? sysctls\? mounts\? "${control_plane_checks[@]}"
  refuse_lossy_drain
  note_pulled_images
  pull_images
  if is_control_plane; then rehearse; fi
  publish_staged
  replace_expired_leaves

  is_claimed || is_adopting || fact unclaimed yes
  if has_etcd_data; then fact etcd-data yes; fi
  fact time "$(printf '%(%s)T')"
  if has_kubelet_certificate; then fact kubelet-certificate "$(kubelet_certificate)"; fi
}
