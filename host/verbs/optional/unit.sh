# shellcheck shell=bash
# A HostService: one unit of the user's, named $node, with its files and binaries.

check_unit_is_free() {
  if is_claimed && ! is_ours; then
    echo "$node belongs to another HostService. Remove that one first, or give this one another name." \
      "If its Pulumi state is lost, delete $state/claim on the host."
  elif [[ ! -e $state/current ]] && ! is_claimed && systemctl cat "$node.service" >/dev/null 2>&1; then
    echo "This host already has a service named $node. Remove it, or give this one another name."
  fi
}

# Takes `first`, as `join` does. Only a roll shows that Pulumi recorded an earlier command.
verb_stage_unit() {
  stage_generation cloud_init unit_is_free tools digests users_files
  publish_staged
  if [[ ${1-} == first ]] && { is_ours || [[ $(last_hold) == "$cluster" ]]; }; then take_hold "$cluster" "$cluster"; fi
}

uninstall_unit() {
  finish_journal
  systemctl disable --now "$node.service" "kubestrap-recover-$node.service" 2>/dev/null || true
  remove_files
}

undo_install() {
  uninstall_unit
  say "$node was removed again, as it had no earlier state to go back to."
}

verb_roll_unit() {
  local is_new=''
  [[ -z $(check_unit_is_free) ]] || fail "$(check_unit_is_free)"
  take_hold "$cluster"
  survey
  [[ -e $state/current ]] || is_new=yes
  if [[ $is_new ]]; then on_failure=undo_install; else on_failure=roll_back; fi
  write_claim
  if [[ $to_restart ]]; then
    take_stock
    roll_services
  else
    make_current "$nonce"
  fi
  if [[ -z ${healthy_before[$node]-} ]]; then
    # Fails for a unit that hit its start limit, which is then reported with its log.
    systemctl start "$node.service" 2>/dev/null || true
    if [[ $is_new ]]; then wait_healthy "$node" none; else replaced_pid[$node]=none && wait_unless_done "$node"; fi
  fi
  systemctl add-wants multi-user.target "$node.service" "kubestrap-recover-$node.service" 2>/dev/null
  prune
  fact generation "$nonce"
}

verb_remove_unit() {
  if is_claimed && ! is_ours; then
    say "$node belongs to another HostService, and was left alone."
    return
  fi
  if was_replaced "$cluster"; then
    say "A later command has taken $node, which was left alone."
    return
  fi
  clear_plan
  eval "$plan"
  if is_claimed; then uninstall_unit; fi
  choose_store
  remove_trees "${store%/*}" "$state"
}
