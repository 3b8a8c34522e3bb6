# shellcheck shell=bash
# The Kubernetes API: as an administrator on a control plane, and as the node itself on a worker.

kubectl() {
  local kubeconfig=${setting[kubelet_kubeconfig]}
  if is_control_plane; then kubeconfig=${setting[admin_kubeconfig]}; fi
  "$generation/files${setting[bin]}/kubectl" --kubeconfig "$root$kubeconfig" --cache-dir "$root/run/kubestrap-kubectl" \
    ${api_server:+--server "$api_server"} "$@"
}
