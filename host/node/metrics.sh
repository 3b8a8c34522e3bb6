# shellcheck shell=bash
# What the pod of `metrics` needs of its host: a certificate to serve with, and the figures that only the host has.

last_backup=$state/backed-up

# PATH. The Kubernetes CA is the only one whose key control planes hold.
renewer_of() {
  case ${1##*/} in
    *.pem) echo kubelet ;;
    *ca.crt | issuer.crt) echo rotation ;;
    *) if [[ $1 == *etcd* || $1 == *front-proxy* ]]; then echo up; else echo control-plane; fi ;;
  esac
}

host_metrics() {
  local path time
  echo '# TYPE kubestrap_certificate_expiry_timestamp_seconds gauge'
  while read -r path; do
    time=$(validity_of "$root$path") || time='0 0'
    echo "kubestrap_certificate_expiry_timestamp_seconds{path=\"$path\",renewed_by=\"$(renewer_of "$path")\"} ${time#* }"
  done < <(list_certificates | grep -v '^/etc/containerd/')
  [[ ${setting[backup_schedule]} ]] || return 0
  echo '# TYPE kubestrap_etcd_backup_timestamp_seconds gauge'
  echo "kubestrap_etcd_backup_timestamp_seconds $(stat -c %Y "$last_backup" 2>/dev/null || echo 0)"
}

serving_pair() {
  local pair=${setting[kubelet_credentials]}/server
  if [[ ${service_of[$pair.crt]-} ]]; then cat "$root$pair".{crt,key}; else cat "$root${setting[kubelet_data]}/pki/kubelet-server-current.pem"; fi
}

# NAME COMMAND...
publish_for_metrics() {
  local file=$root$metrics_files/$1
  (umask 077 && "${@:2}" >"$file.partial")
  chown "$metrics_uid" "$file.partial"
  mv -fT "$file.partial" "$file"
}

publish_metrics() {
  if has_addon_gone kubestrap-metrics; then rm -rf "$root${metrics_files:?}" && return; fi
  if has_selinux; then label_as container_file_t "$root$metrics_files" || true; fi
  publish_for_metrics host.prom host_metrics
  # The pod waits for this one.
  publish_for_metrics tls.pem serving_pair
}
