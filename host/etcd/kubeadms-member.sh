# shellcheck shell=bash
# A control plane's part of an adoption. Its etcd member stays the same one, on the same data.

# Such as the audit log, which kubeadm's API server wrote as root.
hand_over_logs() {
  local entry owner path
  for entry in "${directories[@]}"; do
    read -r _ owner _ path <<<"$entry"
    if [[ $path == /var/log/* ]]; then find "$root$path/" -maxdepth 1 -type f -exec chown "$owner:$owner" {} +; fi
  done
}

take_control_plane() {
  local service
  systemctl stop kubelet
  say "Stopping kubeadm's control plane"
  end_static_pods kube-{apiserver,controller-manager,scheduler}
  end_static_pods etcd
  rm "$root${setting[manifests]}/etcd.yaml"
  chown -R etcd:etcd "$root${setting[etcd_data]}/"
  hand_over_logs
  write_membership existing "$node=$(peer_url "$address")"
  for service in "${services[@]}"; do swap_files "$service"; done
  note_peers
  reload_units
  systemctl enable --no-reload --now etcd 2>/dev/null
  wait_healthy etcd
}

# shellcheck disable=SC2016 # A template of Go's.
our_keys_on_nodes() {
  kubectl get nodes --request-timeout 20s --output "go-template={{range .items}}{{range \$key, \$_ := .metadata.$1}}{{println \$key}}{{end}}{{end}}" |
    sed -n 's,^kubestrap/.*,&-,p' | sort -u
}

clear_records() {
  local removals
  kubectl delete clusterrolebindings,clusterroles,rolebindings,roles,configmaps --namespace kube-system --request-timeout 20s \
    --selector kubestrap/owner=cluster || return
  mapfile -t removals < <(our_keys_on_nodes annotations)
  ((${#removals[@]} == 0)) || kubectl annotate nodes --all --request-timeout 20s "${removals[@]}" || return
  mapfile -t removals < <(our_keys_on_nodes labels)
  ((${#removals[@]} == 0)) || kubectl label nodes --all --request-timeout 20s "${removals[@]}" || return
  etcdctl del --prefix /kubestrap/
}

# Our API servers need our roles, so those go with the last of them.
clear_records_if_last() {
  await "etcd to answer" etcdctl del "$member_marks$(peer_url "$address")"
  await "etcd to answer" etcdctl get --prefix --keys-only "$member_marks"
  [[ $last_output ]] || await "the API to delete kubestrap's objects" clear_records
}
