# shellcheck shell=bash
# Takes the cluster off a host, with neither the API nor a quorum. Downloads and images stay, as a cache.

kill_pods() {
  systemctl kill --signal KILL kubepods.slice 2>/dev/null || true
  systemctl stop kubepods.slice 2>/dev/null || true
}

stop_pods() {
  release_host_ports
  kill_pods
  systemctl is-active --quiet containerd || return 0
  local ids cleanup
  remove_kubelet_container || true
  # What is left over here costs only disk space, or lasts until the next boot.
  mapfile -t ids < <(ctr tasks list --quiet)
  ctr tasks delete --force "${ids[@]}" >/dev/null 2>&1 || true
  mapfile -t ids < <(ctr containers list --quiet)
  ctr containers delete "${ids[@]}" >/dev/null 2>&1 || true
  mapfile -t ids < <(ctr sandboxes list | cut -d ' ' -f 1 | tail -n +2)
  ctr sandboxes remove --force "${ids[@]}" >/dev/null 2>&1 || true
  # Twice: an add-on and its handover may each have written the same rule, and a cleanup deletes one.
  for cleanup in "${cleanups[@]}" "${cleanups[@]}"; do eval "run_cleanup $cleanup" || true; done
}

# The host may have no iptables or nft of its own, and the add-ons' images do.
run_cleanup() { ctr run --rm --net-host --cap-add CAP_NET_ADMIN "$1" kubestrap-cleanup "${@:2}" >/dev/null 2>&1; }

remove_links() {
  local link
  for link in ${setting[links]}; do ip link delete "$link" 2>/dev/null || true; done
}

# [KEPT_PATH]: adds to $originals. Only what a journal has committed is ours: after a failed first install, a path may
# still hold the host's own file.
take_files_away() {
  local path live new old original own=()
  while IFS=$'\t' read -r path _; do
    [[ $path != "${1-}" ]] || continue
    name_copies "$path"
    if exists "$original"; then
      originals+=("$original")
      [[ $original -ef $live ]] || ln -fPT "$original" "$live"
    else
      own+=("$live")
    fi
  done < <(list_current_files)
  rm -f "${own[@]}"
}

remove_files() {
  local originals=()
  take_files_away
  systemctl daemon-reload
  rm -f "$state"/{founded,starting,cordoned,backed-up,peers,joined,claim,current} "${originals[@]}"
}

# Undoes `take_host` and all that followed, by the loaded plan. The claim goes last, so that this can run again.
dismantle() {
  local unit
  finish_journal
  stop_backups
  end_rehearsal
  systemctl disable --no-reload --now kubelet 2>/dev/null || true
  stop_watch
  stop_pods
  # Its shims would outlive a plain stop.
  if is_containerd_ours; then systemctl kill --signal KILL containerd 2>/dev/null || true; fi
  for unit in $(services_of_kind unit) kubestrap-recover; do systemctl disable --no-reload --now "$unit" 2>/dev/null || true; done
  # It may have been starting one.
  kill_pods
  drop_unwanted_virtual_ip
  remove_leftovers "${setting[leftovers]}"
  # Wherever the kubelet's folder leads, its key is ours.
  forget_kubelet_certificate
  # It would remember the pods. A restart stops no one else's containers.
  is_containerd_ours || systemctl try-restart containerd || true
  remove_links
  close_to_pods
  retire_etcd_data
  rm -f "$root${setting[etcd_membership]}" "$root${setting[resolver]}"
  remove_files
}

# A host that can still go back to kubeadm does that, and is not reset.
erase_host() {
  local plans=("$state"/{current,generations/*}/plan) plan
  if is_on_trial; then
    if is_claimed; then give_back; fi
    rm -f "$state/claim"
  fi
  for plan in "${plans[@]}"; do
    if is_claimed && [[ -e $plan ]]; then
      load_plan "${plan%/*}"
      dismantle
    fi
  done
  remove_trees "$state"/{current,generations,hold,maintenance,replaced} "$restores" "$restoring" "$kubeadms_files" "$former_network" \
    "$state"/{program,entry}
}
