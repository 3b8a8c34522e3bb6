# shellcheck shell=bash
# The delete of `join`: gives the host back.

verb_reset() {
  if ! is_ours; then
    say "This host is not $node of this cluster, and was left alone."
    return
  fi
  load_plan "$state/current"
  # A member that the roster has removed gets no answer.
  if is_control_plane && is_established; then
    fail "$node is still a voting member of etcd, and was left alone. Run pulumi up to its end, which removes it first."
  fi
  erase_host
}

# For people, when the Pulumi state that would reset a host is gone.
verb_erase() { erase_host; }
