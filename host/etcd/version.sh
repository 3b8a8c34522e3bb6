# shellcheck shell=bash
# etcd's rules for a change of minor, against what each member says that it runs.

# The oldest release that each minor may follow.
declare -gA etcd_floor=([7]=3.6.11)

# ADDRESS: prints the member's version, and the cluster's.
etcd_versions_at() {
  local keys=$state/current/files${setting[etcd_credentials]}
  read_json "$(curl -q --silent --globoff --noproxy '*' --max-time 3 --cacert "$keys/ca.crt" --cert "$keys/server.crt" \
    --key "$keys/server.key" "$(client_url "$1")/version")"
  echo "${json[.etcdserver]-} ${json[.etcdcluster]-}"
}

check_etcd_version() {
  local wanted live floor at member whole oldest option=artifacts.binaries.etcd.version
  [[ -e $state/current ]] && is_changing_etcd_minor && ! is_restore_pending || return 0
  wanted=$(minor_of "${setting[etcd_version]}") live=$(current_setting etcd_version)
  floor=${etcd_floor[$wanted]-} oldest=$live
  for at in "$address" "${peers[@]}"; do
    read -r member whole <<<"$(etcd_versions_at "$at")"
    [[ $whole == 3.* ]] || continue
    if (($(minor_of "$whole") > wanted)); then
      echo "Every member has run etcd ${whole%.*}, so its data cannot go back to 3.$wanted. Set $option to $live," \
        "or set etcd.restore to a snapshot from before."
      return
    fi
    oldest=$(printf '%s\n' "$oldest" "$member" | sort -V | sed -n 1p)
  done
  if ((wanted < $(minor_of "$live"))); then
    return
  elif ! printf '%s\n' "$floor" "$oldest" | sort -VC; then
    echo "A member runs etcd $oldest, and 3.$wanted can follow only $floor or later. Set $option to that first."
  elif [[ " ${wanted_state[*]} " == *' paused '* ]]; then
    echo "etcd cannot go to 3.$wanted while a control plane is paused. Make that active or lost."
  fi
}
