# shellcheck shell=bash
# What the files of a generation need around them: accounts, directories, kernel settings and a resolver file.

earlier_sysctls=()

# Sets $file. A slash in a parameter's name stands for a dot, as in the name of a VLAN's interface.
sysctl_file() {
  file=${1//\//:} file=${file//.//}
  file=$root/proc/sys/${file//:/.}
}

# Notes in $earlier_sysctls what it changes.
apply_sysctls() {
  local entry file earlier
  for entry; do
    sysctl_file "${entry%%=*}"
    earlier=
    read -r earlier 2>/dev/null <"$file" || true
    [[ ${earlier//$'\t'/ } != "${entry#*=}" ]] || continue
    printf '%s\n' "${entry#*=}" >"$file" || fail "The kernel refuses ${entry%%=*}, or its value. Correct host.sysctls."
    earlier_sysctls+=("${entry%%=*}=$earlier")
  done
}

restore_sysctls() { (apply_sysctls "${earlier_sysctls[@]}") || true; }

prepare_system() {
  local entry mode owner group path
  systemd-sysusers "$generation/files${setting[accounts]}" 2>/dev/null || fail "systemd-sysusers could not add the accounts."
  for entry in "${directories[@]}"; do
    read -r mode owner group path <<<"$entry"
    install_as "$mode" "$owner" "$group" -d "$root$path"
  done
  label_pod_directories
  if command -v modprobe >/dev/null; then modprobe --all "${modules[@]}"; fi
  # Where /opt is read-only, other networks' plugins have a directory of the operating system's.
  mkdir -p "$root${setting[cni_bin]}" 2>/dev/null || true
  apply_sysctls "${sysctls[@]}"
  provide_resolver
}

# Takes a host that belongs to no one, and gives it the staged files. Nothing runs yet.
take_host() {
  refuse_others_hosts
  write_claim
  prepare_system
  install_generation
}
