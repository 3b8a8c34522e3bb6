# shellcheck shell=bash
# Answers questions about kubeadm's installation, on a host that need have nothing of ours. None changes the host.

# As kubeadm left it, also once ours has taken its place.
kubeadms_copy() { if has_joined && [[ -e $kubeadms_files/files$1 ]]; then echo "$kubeadms_files/files$1"; else echo "$root$1"; fi; }

# PATH...: "PATH BASE64" for each that is a file.
read_kubeadms_files() {
  local path copy
  for path; do
    copy=$(kubeadms_copy "$path")
    [[ -f $copy ]] || continue
    # The kubelet keeps its key beside its certificate.
    echo "$path $(if [[ $path == */kubelet-client-* ]]; then sed '/BEGIN.*KEY/,/END.*KEY/d' "$copy"; else cat "$copy"; fi | base64 -w 0)"
  done
}

# Its words, a line each.
kubelet_command() {
  local pid
  pid=$(systemctl show --value --property MainPID kubelet)
  ((pid > 0)) && tr '\0' '\n' <"$root/proc/$pid/cmdline"
}

kubeadms_kubectl() {
  local program
  program=$(type -P kubectl) || fail "kubectl is missing here. Install it."
  "$program" --kubeconfig "$root/etc/kubernetes/admin.conf" --cache-dir "$root/run/kubestrap-kubectl" "$@"
}

# ADDRESS PATH CURL_ARGUMENT...
ask_kubeadms_etcd() {
  local keys=$root/etc/kubernetes/pki/etcd
  curl -q --silent --show-error --globoff --noproxy '*' --max-time 5 --cacert "$keys/ca.crt" \
    --cert "$keys/healthcheck-client.crt" --key "$keys/healthcheck-client.key" "${@:3}" "$(client_url "$1")$2"
}

answer_about_kubeadm() {
  local path
  case $1 in
    holder) if is_claimed && ! is_kubeadms; then echo kubestrap; else echo kubeadm; fi ;;
    read) read_kubeadms_files "${@:2}" ;;
    present) for path in "${@:2}"; do if [[ -e $root$path ]]; then echo "$path"; fi; done ;;
    kubelet) kubelet_command ;;
    drop-ins) systemctl show --value --property DropInPaths kubelet ;;
    kubectl) kubeadms_kubectl "${@:2}" ;;
    etcd) ask_kubeadms_etcd "${@:2}" ;;
  esac
}
