# shellcheck shell=bash
# Clears a rehearsal away, also one that a loss of power has cut short. Every program has this, for its reset.

scratch=$state/rehearsal
scratch_name=kubestrap-rehearsal

stop_scratch_cluster() {
  local id pid point points
  for id in "$scratch_name"-kube-{apiserver,controller-manager,scheduler}; do
    if [[ -e $scratch/run/${id#"$scratch_name"-}.log ]]; then
      ctr tasks delete --force "$id" >/dev/null 2>&1 || true
      ctr containers delete "$id" >/dev/null 2>&1 || true
    fi
  done
  for pid in $(ip netns pids "$scratch_name" 2>/dev/null); do kill -s KILL "$pid" 2>/dev/null || true; done
  ip netns delete "$scratch_name" 2>/dev/null || true
  mapfile -d '' points < <(mounts_under "$scratch/")
  for point in "${points[@]}"; do umount --lazy "$point"; done
  remove_trees "$scratch/run"
}

end_rehearsal() {
  [[ -e $scratch ]] || return 0
  stop_scratch_cluster
  remove_trees "$scratch"
}
