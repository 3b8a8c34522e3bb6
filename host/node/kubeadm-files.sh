# shellcheck shell=bash
# What kubeadm has on a host that is adopted. A copy is kept until the commit, so that the host can go back.

kubeadms_files=$state/kubeadm
# While this exists the host is changing hands, and whatever cuts that short leaves it kubeadm's.
changing_hands=$state/journal.kubeadm
# An empty file of this name hides the package's, which would start the package's kubelet.
kubeadms_drop_in=/etc/systemd/system/kubelet.service.d/10-kubeadm.conf
recover_unit=/etc/systemd/system/kubestrap-recover.service

is_on_trial() { [[ -d $kubeadms_files ]]; }

is_kubeadms() { is_on_trial && { ! has_joined || [[ -e $changing_hands ]]; }; }

# Whether the loaded plan leaves the way back to kubeadm open.
is_adopting() { [[ ${setting[adoption]-} =~ ^(trial|give-back)$ ]]; }

has_kubeadms_kubelet() { [[ -e $root${setting[kubelet_data]}/kubeadm-flags.env && -e $root${setting[kubelet_kubeconfig]} ]]; }

check_adoption() {
  if ! is_claimed; then
    if is_adopting && ! has_kubeadms_kubelet; then
      echo "kubeadm has not joined this host. Correct nodes.$node.address, or add the node after the commit."
    elif ! is_adopting && has_kubeadms_kubelet; then
      echo "kubeadm has joined this host. To take its cluster over, run kubestrap import. To use the host anew, run kubeadm reset."
    fi
  elif ! is_on_trial; then
    if is_adopting; then echo "This host can no longer go back to kubeadm. Set adoption to commit."; fi
  elif [[ -z ${setting[adoption]-} ]]; then
    echo "This host can still go back to kubeadm. Set adoption to trial, commit or give-back."
  elif is_kubeadms; then
    is_adopting || echo "This host is still kubeadm's. Set adoption to trial, and commit once that pulumi up has passed."
  elif is_changing kubernetes_version || is_changing etcd_version; then
    echo "kubeadm could not take back another version of Kubernetes or etcd. Put it back, and change it after the commit."
  fi
}

# Anew for each attempt, as kubeadm may have changed them since the last.
save_kubeadms_files() {
  local path theirs_now=()
  for path in "${paths[@]}" "${setting[manifests]}/etcd.yaml" "${setting[kubelet_kubeconfig]}" "$kubeadms_drop_in"; do
    if exists "$root$path" && [[ $path != "$recover_unit" && " ${theirs_now[*]} " != *" .$path "* ]]; then theirs_now+=(".$path"); fi
  done
  remove_trees "$kubeadms_files/files"
  mkdir "$kubeadms_files/files"
  (cd "$root/" && cp -a --parents "${theirs_now[@]}" "$kubeadms_files/files")
  sync -f "$kubeadms_files"
}

# Nothing of ours may run. The unit that would finish this at boot goes last.
restore_kubeadms_files() {
  local path entry originals=()
  finish_journal
  take_files_away "$recover_unit"
  rm -f "$root"{"$kubeadms_drop_in","${setting[etcd_membership]}","${setting[resolver]}","$reservation_file"} \
    "$root${setting[kubelet_data]}"/*_manager_state.settings
  while IFS= read -r -d '' path; do
    cp -aT --remove-destination "$kubeadms_files/files$path" "$root$path"
  done < <(find "$kubeadms_files/files" ! -type d -printf '/%P\0')
  for entry in "${directories[@]}"; do
    path=${entry#* * * }
    if [[ $path == "${setting[manifests]%/*}"/* && $path != "${setting[manifests]}" ]]; then rmdir "$root$path"{/files,} 2>/dev/null || true; fi
  done
  if is_control_plane; then chown -R root:root "$root${setting[etcd_data]}/"; fi
  sync -f "$root/etc" "$root${setting[kubelet_data]}"
  rm -f "$state"/{joined,peers} "$changing_hands" "${originals[@]}"
  systemctl disable --no-reload kubestrap-recover 2>/dev/null || true
  rm -f "$root$recover_unit"
}

# The rename is the commit. Above all, the keys of the CAs go.
drop_kubeadms_files() {
  local home=$root${setting[manifests]%/*}
  if is_on_trial; then mv -T "$kubeadms_files" "$kubeadms_files.committed" && sync "$state"; fi
  [[ -d $kubeadms_files.committed ]] || return 0
  say "Deleting kubeadm's keys and kubeconfigs"
  rm -f "$home"/{super-admin,controller-manager,scheduler}.conf "$home"/pki/{ca.key,sa.key,sa.pub} \
    "$home"/pki/{apiserver,apiserver-etcd-client,apiserver-kubelet-client,front-proxy-ca,front-proxy-client}.{crt,key} \
    "$home"/pki/etcd/{ca,server,peer,healthcheck-client}.{crt,key} "$root${setting[kubelet_data]}"/{kubeadm-flags.env,instance-config.yaml}
  rmdir "$home/pki/etcd" 2>/dev/null || true
  remove_trees "$kubeadms_files.committed"
}
