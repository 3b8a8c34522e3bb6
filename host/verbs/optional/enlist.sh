# shellcheck shell=bash
# What a pool's user data runs: `stage`, `join` and `roll`, once the host has found its own name and addresses. With the
# argument `again`, a host that has joined follows its pool, and waits for the driver's verdicts.

# own_address PATTERN: the first in the pool's ranges that matches it.
own_address() {
  local range found
  for range in "${address_ranges[@]}"; do
    read -r _ _ _ found _ < <(ip -o address show to "$range" scope global 2>/dev/null) || continue
    if [[ $found =~ $1 ]]; then echo "${found%/*}" && return; fi
  done
  fail "No interface has an address of the cluster's IP family in ${address_ranges[*]}. Correct the pool's addressRanges."
}

find_identity() {
  local main=: other='\.'
  [[ ${peers[0]} == *:* ]] || main='\.' other=:
  node=${claim[node]-$(</proc/sys/kernel/hostname)} node=${node,,}
  [[ $node =~ ^[a-z0-9]([a-z0-9.-]{0,61}[a-z0-9])?$ && ! $node =~ ^(localhost|kubernetes)($|\.) ]] ||
    fail "The host's name, $node, cannot name a node. Give each host a DNS name of its own, of up to 63 characters."
  address=${claim[identity]-$(own_address "$main")} address=${address##* }
  identity="$node at $address"
  own_values=([$name_placeholder]=$node [$address_placeholder]=$address)
  if [[ $plan == *$second_address_placeholder* ]]; then own_values[$second_address_placeholder]=$(own_address "$other"); fi
}

with_own_values() {
  local text=$1 placeholder
  for placeholder in "${!own_values[@]}"; do text=${text//$placeholder/${own_values[$placeholder]}}; done
  printf %s "$text"
}

# A host of the same pool takes over its namesake's Node, as after an autoscaler has replaced that.
refuse_taken_name() {
  local peer found
  for peer in "${peers[@]}"; do
    found=$(with_token "$generation/files" "https://$(with_port "$peer" 6443)/api/v1/nodes/$node" 2>&1) || continue
    [[ $(json_at "$found" .metadata.labels.kubestrap/owner) == "${fixed[pool]}" ]] ||
      fail "The cluster already has a node $node, which is not of this pool. Give this host another hostname."
    return
  done
}

# Its Node says which CA was active at its last change. Hosts may lack the tools to tell a certificate's.
find_outdated_certificate() {
  local name
  name=$(sed -nE 's/^pki.kubernetesCa (\S+) \S+ active$/\1/p' <<<"$keyrings")
  read_own_metadata '' || fail "$node cannot read its Node."
  [[ $(own_annotation kubestrap/knows), == *"pki.kubernetesCa/$name/active,"* ]] ||
    outdated_hash=$(printf %s "$(kubelet_certificate)" | sha256sum | cut -c -16)
}

verb_enlist() {
  local -A own_values=()
  declare -gA claim=()
  if [[ ${1-} == again ]]; then read_claim; fi
  find_identity
  plan=$(with_own_values "$plan")
  # shellcheck disable=SC2317,SC2329 # The payload calls it.
  content() { with_own_values "$2" >"$generation/files$1"; }
  # This runs within cloud-init.
  skipped_checks+=' cloud-init'
  verb=stage
  verb_stage >/dev/null
  if [[ ${1-} == again ]]; then
    find_outdated_certificate
    verb=roll on_failure=true is_judged=yes
    verb_roll
  else
    refuse_taken_name
    for verb in join roll; do
      on_failure=true
      "verb_$verb" >/dev/null
    done
    say "$node has joined the cluster."
  fi
  await "$node to record its version" patch_own_node "{\"metadata\":{\"annotations\":{\"kubestrap/pool-version\":\"$pool_version\"}}}"
}
