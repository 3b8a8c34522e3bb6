# shellcheck shell=bash
# What etcd needs of its host.

# It sets aside two logs of 64 MB before it stores anything.
etcd_least_mib=256

check_disk() {
  local folder=$root${setting[etcd_data]} free
  if has_joined; then return; fi
  until [[ -e $folder ]]; do folder=${folder%/*}; done
  free=$((($(stat -f -c '%a * %S' "$folder")) >> 20))
  ((free >= etcd_least_mib)) ||
    echo "${setting[etcd_data]} has $free MiB free, and etcd needs $etcd_least_mib to start. Free some space, or mount a disk there."
}

# It runs as its own user.
check_bin_dir() {
  local folder=${setting[bin_dirs]}
  [[ $folder != *' '* ]] || return 0
  while [[ $folder ]]; do
    if [[ -d $root$folder && $(stat -Lc %A "$root$folder") != *[xt] ]]; then
      echo "etcd's user may not enter $folder. Run chmod o+x on it, or choose another host.binDir."
    fi
    folder=${folder%/*}
  done
}

# Why a new member does not catch up.
explain_lagging_etcd() {
  local log
  log=$(service_log etcd)
  if [[ $log == *[Nn]'o space left'* || $(check_disk) ]]; then
    echo "etcd has no space left in ${setting[etcd_data]}. Free some, or mount a disk there."
  elif [[ $(systemctl show --value --property NRestarts etcd) != 0 ]]; then
    echo "etcd keeps crashing. Correct the cause that its log gives."
  else
    echo "etcd has not caught up after $timeout s. Open port 2380 between control planes."
  fi
  echo "$log"
}
