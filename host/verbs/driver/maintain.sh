# shellcheck shell=bash
# `host.maintenance`, up to its reboot. For each id a file says how far it has come: begun, ran or done, and which checks passed before.

maintenance_records=$state/maintenance

# A boot takes it away.
reboot_mark=$root/run/kubestrap-reboot-due

# ID STEP [CHECKS]
note_maintenance() { echo "${*:2}" | write_atomically "$maintenance_records/$1.record"; }

# ID: prints its record, with `rebooting` for `ran` until the host has.
maintenance_record() {
  local record=none
  if [[ -e $maintenance_records/$1.record ]]; then record=$(<"$maintenance_records/$1.record"); fi
  if [[ $record == ran* && -e $reboot_mark ]]; then record=rebooting${record#ran}; fi
  echo "$record"
}

# Debian's family leaves the file, and so may the script. The next two are Red Hat's and SUSE's.
wants_reboot() {
  local status=0 booted
  [[ ! -e $root/run/reboot-required ]] || return 0
  if command -v needs-restarting >/dev/null; then needs-restarting -r &>/dev/null || return 0; fi
  if command -v zypper >/dev/null; then zypper needs-rebooting &>/dev/null || status=$?; fi
  booted=$(sed -n 's/^btime //p' "$root/proc/stat")
  ((status == 102)) || [[ $(find "$root/boot" -maxdepth 1 -name 'vmlinu[xz]-*' -newerct "@$booted" 2>/dev/null) ]]
}

# A daemon that it starts must keep neither our lock nor our output.
run_maintenance_script() {
  local script=$maintenance_records/script log=$maintenance_records/log status=0 cause
  printf '%s\n' "$maintenance_script" >"$script"
  say "Waiting up to $maintenance_timeout s for the script"
  (
    trap - HUP PIPE
    NODE=$node HOME=$root/root DEBIAN_FRONTEND=noninteractive exec timeout --kill-after 30 "$maintenance_timeout" bash -e "$script"
  ) &>"$log" 9>&- || status=$?
  ((status != 0)) || return 0
  cause="exited with $status"
  if ((status == 124)); then cause="did not end within host.maintenance.timeoutSeconds"; fi
  fail "The script $cause. Its output, in ${log#"$root"}, ends with:" "$(tail -n 15 "$log" | redact)"
}

drain_for_maintenance() {
  [[ $drain != never ]] || return 0
  if is_control_plane && is_only_node; then return; fi
  node_field "$node" '{.status.conditions[?(@.type=="Ready")].status}'
  # Its pods would never stop.
  if [[ $last_output == *True ]]; then drain_node "$node" filled_volumes "Its script has not run."; else cordon "$node"; fi
}

verb_maintain() {
  local step
  is_ours || fail "This host is no longer $node of this cluster."
  load_plan "$state/current"
  install -d -m 700 "$maintenance_records"
  # A run that was killed may have got further while this one waited for the lock.
  read -r step _ < <(maintenance_record "$maintenance_id")
  [[ $step != ran && $step != 'done' ]] || return 0
  if is_control_plane; then refuse_to_cost_quorum; fi
  drain_for_maintenance
  if [[ $step != rebooting ]]; then
    note_maintenance "$maintenance_id" begun "$held_checks"
    if [[ $maintenance_script ]]; then run_maintenance_script; fi
    rm -f "$reboot_mark"
    if [[ $maintenance_reboot == always ]] || { [[ $maintenance_reboot == if-required ]] && wants_reboot; }; then : >"$reboot_mark"; fi
    # What the script wrote must outlast a loss of power, if its record does.
    sync --file-system "$root/" "$root/usr" "$root/var"
    note_maintenance "$maintenance_id" ran "$held_checks"
  elif [[ $maintenance_reboot == never ]]; then
    rm "$reboot_mark"
  fi
  # The drain and the script may have taken minutes.
  if is_control_plane && [[ -e $reboot_mark ]]; then refuse_to_cost_quorum; fi
}
