# shellcheck shell=bash
# Labels what we put in places that the policy does not expect. Each `stage` labels anew, in case the host was relabelled.

has_selinux() { [[ -e $root/sys/fs/selinux/enforce ]]; }

# label_as TYPE PATH...: fails for a type that the policy lacks, as those of container-selinux without that package.
label_as() { chcon --recursive --no-dereference --type "$1" "${@:2}" 2>/dev/null; }

label_downloads() {
  local name home
  has_selinux || return 0
  for name in "${downloads[@]}"; do
    home_of "$name"
    if [[ $name == containerd || $name == runc ]] && label_as container_runtime_exec_t "$home"; then continue; fi
    label_as bin_t "$home" || say "$home could not be labelled as programs, so SELinux may keep them from running."
  done
}

# So that a confined pod can read its files, and write its log.
label_pod_directories() {
  local entry group path
  has_selinux || return 0
  for entry in "${directories[@]}"; do
    read -r _ _ group path <<<"$entry"
    if [[ $group =~ ^[0-9]+$ ]]; then label_as container_file_t "$root$path" || true; fi
  done
}

# label_copy PATH COPY. `install` gives a copy the policy's label, and not its directory's.
label_copy() {
  has_selinux && [[ ${kind_of[${service_of[$1]}]} == pod && ${owner_of[$1]} != root ]] || return 0
  label_as container_file_t "$2" || true
}

# The policy may have a label for a file's own name, which its staged copy did not have.
restore_labels() {
  local path live=()
  has_selinux && command -v restorecon >/dev/null || return 0
  [[ ${kind_of[$1]} != pod ]] || return 0
  for path in "${changes[@]}"; do if [[ ${service_of[$path]} == "$1" ]]; then live+=("$root$path"); fi; done
  ((${#live[@]} == 0)) || restorecon -i "${live[@]}" || true
}
