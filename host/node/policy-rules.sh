# shellcheck shell=bash
# The policy agent leaves its rules when it stops, and they drop what it would have judged. They go once the add-on has.

# NAME. Silence is no answer.
has_addon_gone() {
  [[ $(as_node "${setting[local_api]}/apis/apps/v1/namespaces/kube-system/daemonsets/$1" 2>&1 >/dev/null) == *'error: 404'* ]]
}

clear_policy_rules() {
  local cleanup
  : >"$root$policies_mark/host-clears"
  # A user's own copy of it has the same table.
  if grep -qsx netpol "$root"/proc/[0-9]*/comm /dev/null || ! has_addon_gone kubestrap-network-policies; then return; fi
  say "Removing the rules of the NetworkPolicies, as their agent has gone"
  for cleanup in "${cleanups[@]}"; do if [[ $cleanup == *kube-network-policies* ]]; then eval "run_cleanup $cleanup"; fi; done
  rm -r "$root${policies_mark:?}"
}
