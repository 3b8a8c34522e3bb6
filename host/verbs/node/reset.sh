# shellcheck shell=bash
# The delete of `join`: gives the host back, if its node has left the program or the cluster is being destroyed.

# The roster marks its Nodes. It deletes one that leaves, and the teardown takes the marks off. No answer is no objection.
is_still_wanted() {
  # A member that the roster has removed gets no answer.
  if is_control_plane && is_established; then return 0; fi
  read_own_metadata '' && [[ $(own_annotation "$roster_key") ]]
}

refuse_reset() {
  local standing="in the cluster"
  if is_control_plane; then standing="a voting member of etcd"; fi
  fail "$node is still $standing, and was left alone. A host is reset once its node has left the program, or with its whole cluster." \
    "Run pulumi up to its end, with no --target, --exclude or deleteBeforeReplace. If that fails here too, set \`repair\` to a new value."
}

verb_reset() {
  if ! is_ours; then
    say "This host is not $node of this cluster, and was left alone."
    return
  fi
  load_plan "$state/current"
  if was_replaced "$nonce"; then
    say "A later command has taken $node, which was left alone."
  elif ! is_still_wanted; then
    erase_host
  elif [[ $nonce && $nonce != "$(last_hold)" ]]; then
    say "A later command has taken $node, which was left alone."
  else
    refuse_reset
  fi
}

# For people, when the Pulumi state that would reset a host is gone.
verb_erase() { erase_host; }
