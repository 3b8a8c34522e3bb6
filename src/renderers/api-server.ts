import { basename } from "node:path/posix";
import { API_PORT } from "../spec/addresses";
import type { ClusterSpec, NodeSpec } from "../spec/resolve";
import { auditPolicy, encryptionConfig } from "./api-server-config";
import { LOCAL_ETCD } from "./etcd";
import { credential, file, keyPair, type Service } from "./file";
import { clientPair, localKubeconfig } from "./kubeconfig";
import { ADMIN_KUBECONFIG, CA_BUNDLE, ENCRYPTION_CONFIG, KUBERNETES, LOCAL_API } from "./paths";
import { type FlagValues, toFlags } from "./serialize";
import { localHttps, StaticPod } from "./static-pod";

const LOGS = "/var/log/kube-apiserver";

/** How a component tells requests that came through the aggregation layer. */
export function frontProxyFlags(pod: StaticPod): FlagValues {
  return {
    "requestheader-client-ca-file": pod.addCa("front-proxy-ca.crt", "front-proxy-ca"),
    "requestheader-allowed-names": "front-proxy-client",
  };
}

export function apiServer(cluster: ClusterSpec, node: NodeSpec): Service {
  const pod = new StaticPod("kube-apiserver");
  const ca = pod.addCa("ca.crt", "kubernetes-ca");
  const pair = (name: string, certificateFlag: string, keyFlag: string): FlagValues => {
    const base = pod.addPair(name);
    return { [certificateFlag]: `${base}.crt`, [keyFlag]: `${base}.key` };
  };
  const flags = {
    "advertise-address": node.address,
    "secure-port": API_PORT,
    "service-cluster-ip-range": cluster.network.serviceCidr,
    "allow-privileged": true,
    profiling: false,
    ...pair("apiserver", "tls-cert-file", "tls-private-key-file"),

    "client-ca-file": ca,
    "enable-bootstrap-token-auth": true,
    "authorization-mode": "Node,RBAC",
    "enable-admission-plugins": "NodeRestriction",

    // Not the endpoint, which may change while tokens live.
    "service-account-issuer": `https://kubernetes.default.svc.${cluster.network.dnsDomain}`,
    "service-account-key-file": pod.add("service-account.pub", credential("service-account.bundle", "text")),
    "service-account-signing-key-file": pod.add("service-account.key", credential("service-account.key", "secret")),

    "etcd-servers": LOCAL_ETCD,
    "etcd-cafile": pod.addCa("etcd-ca.crt", "etcd-ca"),
    ...pair("apiserver-etcd-client", "etcd-certfile", "etcd-keyfile"),
    "encryption-provider-config": pod.add(basename(ENCRYPTION_CONFIG), encryptionConfig(cluster)),

    "kubelet-certificate-authority": ca,
    "kubelet-preferred-address-types": "InternalIP",
    ...pair("apiserver-kubelet-client", "kubelet-client-certificate", "kubelet-client-key"),

    ...frontProxyFlags(pod),
    ...pair("front-proxy-client", "proxy-client-cert-file", "proxy-client-key-file"),
    "requestheader-extra-headers-prefix": "X-Remote-Extra-",
    "requestheader-group-headers": "X-Remote-Group",
    "requestheader-username-headers": "X-Remote-User",

    "audit-policy-file": pod.add("audit-policy.yaml", auditPolicy(cluster)),
    "audit-log-path": `${LOGS}/audit.log`,
    "audit-log-maxage": 30,
    "audit-log-maxbackup": 10,
    "audit-log-maxsize": 100,

    // Without these, open watches hold a stopping server until it is killed.
    "shutdown-send-retry-after": true,
    "shutdown-watch-termination-grace-period": "2s",
  };
  return pod.service({
    image: cluster.artifacts.images.kubeApiserver,
    command: ["kube-apiserver", ...toFlags(flags)],
    cpu: "250m",
    port: API_PORT,
    probe: ["http", "--cacert", ca, `${LOCAL_API}/readyz`],
    // A restart would not bring etcd back.
    liveness: localHttps(API_PORT, "/livez?exclude=etcd"),
    readiness: localHttps(API_PORT, "/readyz"),
    writable: [LOGS],
    capabilities: ["NET_BIND_SERVICE"],
  });
}

/** The credentials with which the cluster commands, and root on a control plane, use the API. */
export function administrator(): Service {
  const base = `${KUBERNETES}/pki/super-admin`;
  return {
    name: "administrator",
    kind: "check",
    probe: ["nothing"],
    files: [file(ADMIN_KUBECONFIG, localKubeconfig(CA_BUNDLE, clientPair(base))), ...keyPair(base, "super-admin")],
  };
}
