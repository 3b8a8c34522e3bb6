// The flags that kubeadm gives, and that need no word in a program. `true` stands for any value, as another argument has it.
import { PKI } from "../../driver/kubeadm/installation";
import { BOOTSTRAP_KUBECONFIG, KUBELET_CONFIG, KUBELET_KUBECONFIG, KUBERNETES } from "../../spec/host-paths";

type Stock = Record<string, string | true>;

const anyValue = (...names: string[]): Stock => Object.fromEntries(names.map((name) => [name, true]));

const inPki = (files: Record<string, string>): Stock =>
  Object.fromEntries(Object.entries(files).map(([name, file]) => [name, `${PKI}/${file}`]));

export const API_SERVER: Stock = {
  ...anyValue("advertise-address", "secure-port", "service-cluster-ip-range", "service-account-issuer"),
  ...inPki({
    "client-ca-file": "ca.crt",
    "etcd-cafile": "etcd/ca.crt",
    "etcd-certfile": "apiserver-etcd-client.crt",
    "etcd-keyfile": "apiserver-etcd-client.key",
    "kubelet-certificate-authority": "ca.crt",
    "kubelet-client-certificate": "apiserver-kubelet-client.crt",
    "kubelet-client-key": "apiserver-kubelet-client.key",
    "proxy-client-cert-file": "front-proxy-client.crt",
    "proxy-client-key-file": "front-proxy-client.key",
    "requestheader-client-ca-file": "front-proxy-ca.crt",
    "service-account-key-file": "sa.pub",
    "service-account-signing-key-file": "sa.key",
    "tls-cert-file": "apiserver.crt",
    "tls-private-key-file": "apiserver.key",
  }),
  "allow-privileged": "true",
  "authorization-mode": "Node,RBAC",
  "enable-admission-plugins": "NodeRestriction",
  "enable-bootstrap-token-auth": "true",
  "etcd-servers": "https://127.0.0.1:2379",
  "kubelet-preferred-address-types": "InternalIP,ExternalIP,Hostname",
  profiling: "false",
  "requestheader-allowed-names": "front-proxy-client",
  "requestheader-extra-headers-prefix": "X-Remote-Extra-",
  "requestheader-group-headers": "X-Remote-Group",
  "requestheader-username-headers": "X-Remote-User",
};

const controller = (kubeconfig: string): Stock => ({
  ...Object.fromEntries(
    ["kubeconfig", "authentication-kubeconfig", "authorization-kubeconfig"].map((name) => [
      name,
      `${KUBERNETES}/${kubeconfig}`,
    ]),
  ),
  "bind-address": "127.0.0.1",
  "leader-elect": "true",
  profiling: "false",
});

export const CONTROLLER_MANAGER: Stock = {
  ...controller("controller-manager.conf"),
  ...anyValue("cluster-cidr", "service-cluster-ip-range"),
  ...inPki({
    "client-ca-file": "ca.crt",
    "cluster-signing-cert-file": "ca.crt",
    "cluster-signing-key-file": "ca.key",
    "requestheader-client-ca-file": "front-proxy-ca.crt",
    "root-ca-file": "ca.crt",
    "service-account-private-key-file": "sa.key",
  }),
  "allocate-node-cidrs": "true",
  "cloud-provider": "external",
  "cluster-name": "kubernetes",
  controllers: "*,bootstrapsigner,tokencleaner",
  "use-service-account-credentials": "true",
};

export const SCHEDULER: Stock = controller("scheduler.conf");

export const ETCD: Stock = {
  ...anyValue("name", "data-dir", "advertise-client-urls", "initial-advertise-peer-urls", "listen-peer-urls"),
  ...anyValue("initial-cluster", "initial-cluster-state", "listen-client-urls"),
  ...inPki({
    "cert-file": "etcd/server.crt",
    "key-file": "etcd/server.key",
    "peer-cert-file": "etcd/peer.crt",
    "peer-key-file": "etcd/peer.key",
    "peer-trusted-ca-file": "etcd/ca.crt",
    "trusted-ca-file": "etcd/ca.crt",
  }),
  "client-cert-auth": "true",
  "experimental-initial-corrupt-check": "true",
  "experimental-watch-progress-notify-interval": "5s",
  "feature-gates": "InitialCorruptCheck=true",
  "listen-metrics-urls": "http://127.0.0.1:2381",
  "peer-client-cert-auth": "true",
  "snapshot-count": "10000",
  "watch-progress-notify-interval": "5s",
};

export const KUBELET: Stock = {
  ...anyValue("hostname-override", "node-ip", "pod-infra-container-image", "container-runtime-endpoint"),
  ...anyValue("cgroup-driver", "root-dir", "provider-id", "node-labels", "register-with-taints"),
  "bootstrap-kubeconfig": BOOTSTRAP_KUBECONFIG,
  "cloud-provider": "external",
  config: KUBELET_CONFIG,
  kubeconfig: KUBELET_KUBECONFIG,
};
