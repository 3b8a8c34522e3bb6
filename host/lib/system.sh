# shellcheck shell=bash
# What the files of a generation need around them: accounts, directories, kernel settings and a resolver file.

apply_sysctls() {
  local entry key
  for entry in "${sysctls[@]}"; do
    key=${entry%%=*}
    echo "${entry#*=}" >"$root/proc/sys/${key//.//}" || fail "Could not set the kernel parameter $key."
  done
}

# Pods cannot reach systemd-resolved's stub, so they get the servers behind it.
choose_resolver() {
  local file=/etc/resolv.conf upstream=/run/systemd/resolve/resolv.conf
  if [[ -e $root$upstream && $(<"$root$file") == *127.0.0.53* ]]; then file=$upstream; fi
  link_atomically "$file" "$root${setting[resolver]}"
}

prepare_system() {
  local entry mode owner group path
  systemd-sysusers "$generation/files${setting[accounts]}" 2>/dev/null || fail "systemd-sysusers could not add the accounts."
  for entry in "${directories[@]}"; do
    read -r mode owner group path <<<"$entry"
    install -d -m "$mode" -o "$owner" -g "$group" "$root$path"
  done
  if command -v modprobe >/dev/null; then modprobe --all "${modules[@]}"; fi
  apply_sysctls
  choose_resolver
}

# Takes a host that belongs to no one, and gives it the staged files. Nothing runs yet.
take_host() {
  refuse_others_hosts
  write_claim
  prepare_system
  install_generation
}
