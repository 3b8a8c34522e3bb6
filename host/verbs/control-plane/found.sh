# shellcheck shell=bash
# Starts a one-member etcd, unless the cluster already has data somewhere.

undo_found() {
  dismantle
  say "The host was left as it was found."
}

verb_found() {
  if [[ $cluster_has_data == true ]]; then return; fi
  refuse_others_hosts
  if has_joined; then return; fi
  load_staged_plan
  on_failure=undo_found
  take_host
  write_membership new "$node=$(peer_url "$address")"
  reload_units
  systemctl enable --no-reload --now etcd 2>/dev/null
  # Its first election takes a second, which `join` has other uses for.
  until_deadline "etcd to write its data" test -d "$root${setting[etcd_data]}/member/wal" ||
    fail "etcd does not start." "$(service_log etcd)"
  # From here on, a host that loses its data must fail to start, and not begin an empty cluster.
  write_membership existing "$node=$(peer_url "$address")"
  : >"$state/founded"
}

# The command's delete. It has work only where no `join` followed, as a `join` is undone by its own reset.
verb_unfound() {
  if ! is_claimed || has_joined; then return; fi
  read_claim
  [[ ${claim[cluster]} == "$cluster" && ${claim[layout]} == "$layout" ]] || return 0
  # A `join` that failed may have left a voter of a cluster that lives on.
  if [[ -e $state/current ]] && load_plan "$state/current" && is_established; then return; fi
  erase_host
}
