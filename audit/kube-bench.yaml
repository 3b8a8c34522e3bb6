# Where a kubestrap host keeps what kube-bench looks for. As root on each host:
#   kube-bench run --config kube-bench.yaml --benchmark cis-1.12 --targets master,etcd,node
# On a worker, the only target is node.
target_mapping:
  cis-1.12: [master, controlplane, etcd, node, policies]

master:
  components: [apiserver, controllermanager, scheduler, etcd, kubelet]
  apiserver:
    bins: [kube-apiserver]
    defaultconf: /etc/kubernetes/manifests/kube-apiserver.yaml
  controllermanager:
    bins: [kube-controller-manager, kube-controller]
    defaultconf: /etc/kubernetes/manifests/kube-controller-manager.yaml
    defaultkubeconfig: /etc/kubernetes/kube-controller-manager/kubeconfig
  scheduler:
    bins: [kube-scheduler]
    defaultconf: /etc/kubernetes/manifests/kube-scheduler.yaml
    defaultkubeconfig: /etc/kubernetes/kube-scheduler/kubeconfig
  etcd: &etcd
    bins: [etcd]
    defaultconf: /etc/systemd/system/etcd.service
    defaultdatadir: /var/lib/etcd
  kubelet:
    bins: [kubelet]

etcd:
  components: [etcd]
  etcd: *etcd

node:
  components: [kubelet, proxy]
  kubelet:
    bins: [kubelet]
    defaultconf: /var/lib/kubelet/config.yaml
    defaultsvc: /etc/systemd/system/kubelet.service
    defaultkubeconfig: /etc/kubernetes/kubelet.conf
    defaultcafile: /etc/kubernetes/pki/ca.crt
  proxy:
    optional: true
    bins: [kube-proxy]

controlplane:
  components: [apiserver]
  apiserver:
    bins: [kube-apiserver]

policies:
  components: []
