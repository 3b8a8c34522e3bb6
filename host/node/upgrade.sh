# shellcheck shell=bash
# What a change of version needs: a check against what really runs.

current_setting() { (load_plan "$state/current" && echo "${setting[$1]-}"); }

is_changing() { [[ $(current_setting "$1") != "${setting[$1]}" ]]; }

minor_of() { cut -d . -f 2 <<<"$1"; }

is_changing_etcd_minor() { [[ ${setting[etcd_version]} && $(minor_of "$(current_setting etcd_version)") != "$(minor_of "${setting[etcd_version]}")" ]]; }

# A control plane's kubelet changes last, so its version is the whole host's.
have_all_control_planes() {
  local versions
  versions=$(kubectl get nodes --request-timeout 20s --selector node-role.kubernetes.io/control-plane \
    --output 'jsonpath={range .items[*]}{.status.nodeInfo.kubeletVersion}{"\n"}{end}' 2>/dev/null) || return
  ! grep -qv "^v1\.$1\." <<<"$versions"
}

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

check_versions() {
  local wanted api live
  [[ -e $state/current ]] || return 0
  wanted=$(minor_of "${setting[kubernetes_version]}") api=$(minor_of "${setting[control_plane_version]}")
  load_plan "$state/current"
  live=$(minor_of "${setting[kubernetes_version]}")
  if ((wanted < live - 1)); then
    echo "This host runs Kubernetes 1.$live, and cannot go back to 1.$wanted. Put kubernetesVersion back."
  elif ! is_control_plane; then
    ((api - live <= 3)) || echo "This kubelet runs 1.$live, which is too old for 1.$api. Upgrade its pool first."
  elif ((wanted > live + 1)); then
    echo "This host runs Kubernetes 1.$live, and cannot skip a minor. Set kubernetesVersion to 1.$((live + 1)) first."
  elif ((wanted > live)) && [[ " ${wanted_state[*]} " == *' paused '* ]]; then
    echo "Kubernetes cannot go to 1.$wanted while a control plane is paused. Make that active or lost."
  elif ((wanted < live)) && have_all_control_planes "$live"; then
    echo "Every control plane runs Kubernetes 1.$live, so that upgrade can no longer be taken back. Put kubernetesVersion back."
  fi
}
