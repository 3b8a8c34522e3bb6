# shellcheck shell=bash
# Whether a service will run, and does run, as it was staged.

# Where systemd finds drop-ins. One hides any of the same name further on.
unit_folders=({/etc,/run}/systemd/system{.control,} /run/systemd/generator /usr{/local,}/lib/systemd/system)

# What changes which program a unit runs, how, or whether.
overriding_settings='(Type|User|KillMode|Root(Directory|Image)|(Condition|Assert)\w+)\s*=|ExecStartPre\s*=\s*$'
overriding_settings+='|Environment\s*=(.*[ "])?(PATH|FLAGS|ETCD_\w+)='

# UNIT: others' drop-ins that override ours.
list_overrides() {
  local folder path name pattern last=/etc/systemd/system/$1.service.d/zz-kubestrap.conf
  local -A seen=()
  if is_adopting; then seen[${kubeadms_drop_in##*/}]=yes; fi
  for folder in "${unit_folders[@]}"; do
    # Where /usr is read-only, its own belong to the containerd that ours replaces.
    [[ $folder != /usr/* || -w $root/usr ]] || continue
    while read -r path; do
      name=${path##*/} pattern=$overriding_settings
      [[ -z ${seen[$name]-} && -z ${service_of[${last%/*}/$name]-} ]] || continue
      seen[$name]=yes
      # A drop-in of ours may have the last word on the command.
      [[ ${service_of[$last]-} && $name < ${last##*/} ]] || pattern+='|ExecStart\s*='
      if grep -Eqs "^\s*($pattern)" "$root$path"; then echo "$path"; fi
    done < <(others_among "$root$folder/$1.service.d"/*.conf)
  done
}

check_overrides() {
  local service path
  for service in $(services_of_kind unit); do
    while read -r path; do
      echo "$path overrides how $service runs. Move it away and run systemctl daemon-reload or, to keep it, put it in host.files."
    done < <(list_overrides "$service")
  done
}

# UNIT: whether a drop-in in host.files gives it another.
has_users_command() {
  local path
  for path in "${paths[@]}"; do
    [[ ${service_of[$path]} == extras && $path == */$1.service.d/* ]] || continue
    if grep -Eq '^\s*ExecStart\s*=' "$generation/files$path"; then return; fi
  done
  return 1
}

# SERVICE: prints how its process differs from the loaded plan, if it runs and does.
difference_from_staged() {
  local pid process flag command uid program=${setting[bin]}/$1 staged=$generation/files
  is_running "$1" && [[ -e $root/proc/$pid/exe ]] || return 0
  process=$root/proc/$pid
  if [[ ${kind_of[$1]} == pod ]]; then
    uid=$(sed -n 's/^  uid: "\?\([0-9a-f]*\).*/\1/p' "$staged${setting[manifests]}/$1.yaml")
    grep -qs "pod$uid" "$process/cgroup" || echo "it is from another manifest"
  elif [[ ${download_of[$program]-} ]] && ! has_users_command "$1"; then
    [[ $process/exe -ef $staged$program ]] || { echo "its program is $(readlink "$process/exe")" && return; }
    command=$(tr '\0' ' ' <"$process/cmdline")
    while read -r flag; do
      [[ $command == *"$flag"* ]] || { echo "it was not given its ${flag%%=*}" && return; }
    done < <(grep -sEx -- '--[[:alnum:]_@%+=:,./-]+' "$staged${setting[manifests]%/*}/$1/flags.env")
  fi
}

# Such as one that still runs from a drop-in that has gone. Adds to $to_restart.
find_stale_units() {
  local service
  if is_skipped overrides; then return; fi
  for service in $(services_of_kind unit); do
    [[ $to_restart != *" $service "* && $(difference_from_staged "$service") ]] || continue
    # One that systemd has only just started is not yet its own program.
    sleep 1
    [[ $(difference_from_staged "$service") ]] || continue
    to_restart+=" $service " units_changed=yes
  done
}

runs_as_staged() {
  local service difference
  for service in $(services_of_kind unit pod); do
    difference=$(difference_from_staged "$service")
    [[ -z $difference ]] || fail "$service does not run as kubestrap set it up: $difference."
  done
}

prove_services() {
  local causes
  if is_skipped overrides || timeout=$((timeout < 20 ? timeout : 20)) until_deadline "the staged programs" runs_as_staged; then return; fi
  causes=$(check_overrides && list_other_pods)
  fail "$last_output" "${causes:-Remove whatever overrides it, which systemctl cat may show, and run pulumi up.}" \
    "If that is meant, name this check in skipChecks: overrides."
}
