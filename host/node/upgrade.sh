# shellcheck shell=bash
# What a roll needs to know of a change of version.

current_setting() { (load_plan "$state/current" && echo "${setting[$1]-}"); }

is_changing() { [[ $(current_setting "$1") != "${setting[$1]}" ]]; }

minor_of() { cut -d . -f 2 <<<"$1"; }

is_changing_etcd_minor() { [[ ${setting[etcd_version]} && $(minor_of "$(current_setting etcd_version)") != "$(minor_of "${setting[etcd_version]}")" ]]; }

# The order of the commands sees to this, unless `--target` leaves some out.
refuse_older_api_servers() {
  local name answer wanted
  wanted=$(minor_of "$1")
  for name in "${!wanted_state[@]}"; do
    [[ ${wanted_state[$name]} == active ]] || continue
    answer=$(curl -q --fail --silent --noproxy '*' --max-time 3 --cacert "$root${setting[ca_bundle]}" \
      --cert "$root${setting[kubelet_certificate]}" "https://$(with_port "${wanted_address[$name]}" 6443)/version") || continue
    answer=$(json_at "$answer" .gitVersion) || continue
    if [[ $answer =~ ^v1\.([0-9]+) ]] && ((BASH_REMATCH[1] < wanted)); then
      fail "The API server of $name runs 1.${BASH_REMATCH[1]}, and no kubelet or add-on may be newer." \
        "Run pulumi up with no --target, which upgrades the control planes first."
    fi
  done
}
