import { basename, dirname } from "node:path/posix";
import { API_PORT } from "../../spec/addresses";
import {
  ADMIN_KUBECONFIG,
  API_LOGS,
  CA_BUNDLE,
  DOCUMENT_FILES,
  ENCRYPTION_CONFIG,
  KUBERNETES,
  LOCAL_API,
} from "../../spec/host-paths";
import type { ControlPlaneSpec } from "../../spec/parse/control-plane";
import { valuesOf } from "../../spec/parse/flags";
import { type ClusterSpec, mayGoBack } from "../../spec/resolve/cluster";
import { including } from "../../spec/resolve/merge";
import type { NodeSpec } from "../../spec/resolve/node";
import { API_SERVER_FLAGS } from "../../spec/upstream/flag-policies";
import { changing, type Feeds } from "../feeds";
import { type FlagValues, toFlags, withUsersFlags } from "../format/flags";
import { clientPair, localKubeconfig } from "../format/kubeconfig";
import { credential, file, keyPair, type Service } from "../service";
import { localHttps, manifestPath, podFeeds, StaticPod } from "../static-pod";
import * as documents from "./api-server-config";
import { LOCAL_ETCD } from "./etcd";

export const API_SERVER_FEEDS: Feeds = {
  ...podFeeds("kube-apiserver", "apiServer", ["admission", "auditPolicy", "authentication", "authorization"]),
  address: changing(manifestPath("kube-apiserver")),
  "apiServer serviceAccountIssuers": changing(manifestPath("kube-apiserver")),
  "encryption resources": changing(ENCRYPTION_CONFIG),
  "encryption keyring active": changing(ENCRYPTION_CONFIG),
  "encryption keyring keys * hasChain": changing(ENCRYPTION_CONFIG),
  "encryption keyring keys * kmsSocket": changing(ENCRYPTION_CONFIG, manifestPath("kube-apiserver")),
};

/** How a component tells requests that came through the aggregation layer. */
export function frontProxyFlags(pod: StaticPod): FlagValues {
  return {
    "requestheader-client-ca-file": pod.addCa("front-proxy-ca.crt", "front-proxy-ca"),
    "requestheader-allowed-names": "front-proxy-client",
  };
}

type Settings = ControlPlaneSpec["apiServer"];

function accessFlags(
  pod: StaticPod,
  minor: string,
  { admission = [], authentication, authorization }: Settings,
): FlagValues {
  return {
    "enable-bootstrap-token-auth": true,
    "authentication-config": pod.add(
      DOCUMENT_FILES.authentication,
      documents.authenticationConfig(minor, authentication),
    ),
    // Compliance scanners look for the flag, so the file is used only on request.
    "authorization-mode": authorization ? undefined : "Node,RBAC",
    "authorization-config":
      authorization && pod.add(DOCUMENT_FILES.authorization, documents.authorizationConfig(minor, authorization)),
    "admission-control-config-file": pod.add(DOCUMENT_FILES.admission, documents.admissionConfig(minor, admission)),
    "enable-admission-plugins": including(
      ["NodeRestriction"],
      admission.map(({ name }) => name),
    ).join(","),
  };
}

/** Ours is always accepted, as running pods hold its tokens. It is not the endpoint, which may change while they live. */
function issuers({ network }: ClusterSpec, { serviceAccountIssuers = [], flags }: Settings): string[] {
  const theirs = [...serviceAccountIssuers, ...valuesOf(flags, "service-account-issuer")];
  return [...new Set([...theirs, `https://kubernetes.default.svc.${network.dnsDomain}`])];
}

export function apiServer(
  cluster: ClusterSpec,
  node: NodeSpec,
  { apiServer: settings, encryption }: ControlPlaneSpec,
): Service {
  const pod = new StaticPod("kube-apiserver", cluster.minor, settings);
  const accepted = issuers(cluster, settings);
  const [auditLog = `${API_LOGS}/audit.log`] = valuesOf(settings.flags, "audit-log-path");
  const ca = pod.addCa("ca.crt", "kubernetes-ca");
  const pair = (name: string, certificateFlag: string, keyFlag: string): FlagValues => {
    const base = pod.addPair(name);
    return { [certificateFlag]: `${base}.crt`, [keyFlag]: `${base}.key` };
  };
  const ours = {
    "advertise-address": node.address,
    "secure-port": API_PORT,
    "service-cluster-ip-range": cluster.network.serviceCidrs.join(),
    "allow-privileged": true,
    profiling: false,
    ...pair("apiserver", "tls-cert-file", "tls-private-key-file"),

    "client-ca-file": ca,
    ...accessFlags(pod, cluster.minor, settings),

    "api-audiences": accepted.join(","),
    // Otherwise a pod's token, which says that it lasts an hour, is accepted for a year.
    "service-account-extend-token-expiration": false,
    "service-account-key-file": pod.add("service-account.pub", credential("service-account.bundle", "text")),
    "service-account-signing-key-file": pod.add("service-account.key", credential("service-account.key", "secret")),

    "etcd-servers": LOCAL_ETCD,
    "etcd-cafile": pod.addCa("etcd-ca.crt", "etcd-ca"),
    ...pair("apiserver-etcd-client", "etcd-certfile", "etcd-keyfile"),
    "encryption-provider-config": pod.add(
      basename(ENCRYPTION_CONFIG),
      documents.encryptionConfig(cluster, encryption.resources, mayGoBack(cluster) && !encryption.keyring),
    ),

    // kubeadm's kubelets sign their own certificates.
    "kubelet-certificate-authority": mayGoBack(cluster) ? undefined : ca,
    "kubelet-preferred-address-types": "InternalIP",
    ...pair("apiserver-kubelet-client", "kubelet-client-certificate", "kubelet-client-key"),

    ...frontProxyFlags(pod),
    ...pair("front-proxy-client", "proxy-client-cert-file", "proxy-client-key-file"),
    "requestheader-extra-headers-prefix": "X-Remote-Extra-",
    "requestheader-group-headers": "X-Remote-Group",
    "requestheader-username-headers": "X-Remote-User",

    "audit-policy-file": pod.add(
      DOCUMENT_FILES.auditPolicy,
      documents.auditPolicy(cluster.minor, settings.auditPolicy),
    ),
    "audit-log-path": auditLog,
    "audit-log-maxage": 30,
    "audit-log-maxbackup": 10,
    "audit-log-maxsize": 100,

    // Without these, open watches hold a stopping server until it is killed.
    // It serves on, not ready, for longer than workers' proxies take to notice. Else a retry could come back to it.
    "shutdown-delay-duration": "4s",
    "shutdown-send-retry-after": true,
    "shutdown-watch-termination-grace-period": "2s",
  };
  const flags = { ...withUsersFlags(ours, settings.flags, API_SERVER_FLAGS), "service-account-issuer": accepted };
  return pod.service({
    image: cluster.artifacts.images.kubeApiserver,
    command: ["kube-apiserver", ...toFlags(flags)],
    cpu: "250m",
    port: API_PORT,
    probe: ["http", "--cacert", ca, `${LOCAL_API}/readyz`],
    // A restart would not bring etcd back.
    liveness: localHttps(API_PORT, "/livez?exclude=etcd"),
    readiness: localHttps(API_PORT, "/readyz"),
    writable: auditLog === "-" ? [] : [dirname(auditLog)],
    socketFolders: [...new Set(documents.kmsSockets(cluster).map(dirname))],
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
