import { isIP } from "node:net";
import { type CaName, INITIAL_KEY } from "../spec/resolve/keyrings";
import type { NetworkSpec } from "../spec/resolve/network";

export interface Leaf {
  ca: CaName;
  commonName: string;
  organization?: string;
  usages: ("server_auth" | "client_auth")[];
}

export interface Names {
  dnsNames: string[];
  ipAddresses: string[];
}

export const CA_VALIDITY_DAYS = 3650;

/** Gets its rights from RBAC, which can take them back. `system:masters` cannot be revoked, and stays on control planes. */
export const ADMIN_GROUP = "kubestrap:cluster-admins";
export const KUBELET_CLIENT_USER = "kube-apiserver-kubelet-client";

const CA_COMMON_NAMES: Record<CaName, string> = {
  "kubernetes-ca": "kubernetes",
  "etcd-ca": "etcd-ca",
  "front-proxy-ca": "front-proxy-ca",
};

/** Some clients choose among trusted CAs by name alone. */
export function caCommonName(ca: CaName, key: string): string {
  return key === INITIAL_KEY ? CA_COMMON_NAMES[ca] : `${CA_COMMON_NAMES[ca]} ${key}`;
}

function client(commonName: string, organization?: string, ca: CaName = "kubernetes-ca"): Leaf {
  return { ca, commonName, organization, usages: ["client_auth"] };
}

export const ADMIN = client("kubernetes-admin", ADMIN_GROUP);

/** These name no host, so all control planes share them. */
export const SHARED_LEAVES: Record<string, Leaf> = {
  "super-admin": client("kubernetes-super-admin", "system:masters"),
  "apiserver-kubelet-client": client(KUBELET_CLIENT_USER),
  "apiserver-etcd-client": client("kube-apiserver-etcd-client", undefined, "etcd-ca"),
  "front-proxy-client": client("front-proxy-client", undefined, "front-proxy-ca"),
  "controller-manager": client("system:kube-controller-manager"),
  scheduler: client("system:kube-scheduler"),
};

export const API_SERVER: Leaf = { ca: "kubernetes-ca", commonName: "kube-apiserver", usages: ["server_auth"] };

/** Serves clients and peers, and is the member's own client too. */
export function etcdMember(node: string): Leaf {
  return { ca: "etcd-ca", commonName: node, usages: ["server_auth", "client_auth"] };
}

export function kubeletClient(node: string): Leaf {
  return client(`system:node:${node}`, "system:nodes");
}

export function kubeletServer(node: string): Leaf {
  return { ...kubeletClient(node), usages: ["server_auth"] };
}

export const LOOPBACK = ["localhost", "127.0.0.1", "::1"];

export function apiServiceNames({ dnsDomain, apiServiceAddress }: NetworkSpec): string[] {
  const service = "kubernetes.default.svc";
  return ["kubernetes", "kubernetes.default", service, `${service}.${dnsDomain}`, apiServiceAddress];
}

/** Sorted, since any edit to these lists replaces the certificate. */
export function subjectNames(names: string[]): Names {
  const sorted = [...new Set(names)].sort();
  return { dnsNames: sorted.filter((name) => !isIP(name)), ipAddresses: sorted.filter((name) => isIP(name)) };
}
