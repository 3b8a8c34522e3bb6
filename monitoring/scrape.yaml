# For a Prometheus in a cluster with `metrics: { enabled: true }`. Its service account needs the ClusterRole
# kubestrap:metrics-reader.
- job_name: kubestrap
  metrics_path: /metrics/host
  <<: &every-node
    scheme: https
    authorization: { credentials_file: /var/run/secrets/kubernetes.io/serviceaccount/token }
    tls_config: { ca_file: /var/run/secrets/kubernetes.io/serviceaccount/ca.crt }
    kubernetes_sd_configs: [{ role: node }]
  relabel_configs:
    - &port { source_labels: [__address__], regex: "(.*):\\d+", replacement: "${1}:10280", target_label: __address__ }

- job_name: kube-proxy
  metrics_path: /metrics/kube-proxy
  <<: *every-node
  relabel_configs: [*port]

- job_name: etcd
  metrics_path: /metrics/etcd
  <<: *every-node
  relabel_configs: &control-planes
    - *port
    - source_labels: [__meta_kubernetes_node_labelpresent_node_role_kubernetes_io_control_plane]
      regex: "true"
      action: keep

- job_name: kube-scheduler
  metrics_path: /metrics/kube-scheduler
  <<: *every-node
  relabel_configs: *control-planes

- job_name: kube-controller-manager
  metrics_path: /metrics/kube-controller-manager
  <<: *every-node
  relabel_configs: *control-planes
