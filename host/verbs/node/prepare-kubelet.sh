# shellcheck shell=bash
# Runs before each start of the kubelet, which systemd tries again if this fails. Takes the files that must exist.

# clear_stale_state FILE SETTINGS
clear_stale_state() {
  local saved=$root${setting[kubelet_data]}/$1
  if [[ -e $saved.settings && $(<"$saved.settings") == "$2" ]]; then return; fi
  rm -f "$saved"
  echo "$2" >"$saved.settings"
}

verb_prepare_kubelet() {
  local path
  load_plan "$own_generation"
  if [[ ! -e $root/etc/machine-id || ! $(<"$root/etc/machine-id") =~ ^[0-9a-f]{32}$ ]]; then
    fail "The kubelet waits for the host to have a machine ID. Run systemd-machine-id-setup."
  fi
  for path; do [[ -s $root$path ]] || fail "The kubelet waits for $path. Set \`repair\` to a new value and run pulumi up."; done
  remove_kubelet_container || fail "The kubelet waits for containerd."
  [[ -L $root${setting[resolver]} ]] || provide_resolver
  clear_stale_state cpu_manager_state "${CPU_MANAGER_SETTINGS-}"
  clear_stale_state memory_manager_state "${MEMORY_MANAGER_SETTINGS-}"
  reserve_for_system
  start_watch
}
