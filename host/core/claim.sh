# shellcheck shell=bash
# The claim says which cluster and node a host belongs to. Staged files alone are no claim.

is_claimed() { [[ -e $state/claim ]]; }

read_claim() {
  local key value
  declare -gA claim=()
  while IFS='=' read -r key value; do claim[$key]=$value; done <"$state/claim"
}

write_claim() {
  printf '%s\n' "layout=$layout" "cluster=$cluster" "node=$node" "identity=$identity" "instance=$instance" |
    write_atomically "$state/claim"
}

# A node may gain or lose its instanceId, and keep its host.
are_other_instances() { [[ $1 && $2 && $1 != "$2" ]]; }

# Prints why this command may not touch the host, if it may not.
claim_conflict() {
  is_claimed || return 0
  read_claim
  local erase="To give up what runs there, run as root on the host: bash $node_state/program erase"
  if [[ ${claim[layout]} != "$layout" ]]; then
    echo "A newer kubestrap set up this host (layout ${claim[layout]}). Upgrade the kubestrap package."
  elif [[ ${claim[cluster]} != "$cluster" ]]; then
    echo "This host is node ${claim[node]} of another cluster, or of one whose Pulumi state was lost." \
      "If the component has a new name or parent, give it the old one in aliases." \
      "Otherwise correct nodes.$node.address, use that cluster's stack, or import its last good state. $erase"
  elif [[ ${claim[node]} != "$node" ]]; then
    echo "This host is node ${claim[node]}. Correct nodes.$node.address." \
      "To rename a node, remove it in one pulumi up and add it in the next."
  elif [[ ${claim[identity]} != "$identity" ]]; then
    echo "This host joined as ${claim[identity]}. Put nodes.$node.address back," \
      "or remove the node in one pulumi up and add it in the next."
  elif are_other_instances "${claim[instance]-}" "$instance"; then
    echo "nodes.$node.instanceId is new, but this is the host that joined. Put it back, or replace the host. $erase"
  fi
}

refuse_others_hosts() {
  local conflict
  conflict=$(claim_conflict)
  [[ -z $conflict ]] || fail "$conflict"
}

is_ours() { is_claimed && [[ -z $(claim_conflict) ]]; }

has_joined() { [[ -e $state/joined ]]; }
