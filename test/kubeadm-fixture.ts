// A 1+1 cluster as a survey finds it, with no more in it than the adoption reads.
import { createPublicKey } from "node:crypto";
import { stringify } from "yaml";
import { KEY_FILES, PKI, readInstallation } from "../src/driver/kubeadm/installation";
import { certificate, IS_CA } from "./certificates";

export const CA = certificate("/CN=kubernetes", { extension: IS_CA });
const kubeletCertificate = Object.fromEntries(
  ["cp-1", "w-1"].map((name) => [name, certificate(`/CN=system:node:${name}`).cert]),
);
const ADDRESSES = { "cp-1": "10.0.0.11", "w-1": "10.0.0.21" };

function pod(name, cpu, flags, path = PKI) {
  const container = {
    ...{ name, image: `registry.k8s.io/${name}:v1.34.3`, resources: { requests: { cpu } } },
    command: [name, ...flags.map((flag) => `--${flag}`)],
    volumeMounts: [{ name: "k8s-certs", mountPath: path }],
  };
  return { spec: { containers: [container], volumes: [{ name: "k8s-certs", hostPath: { path } }] } };
}

function hostOf(name) {
  const files = {
    "/var/lib/kubelet/kubeadm-flags.env": "",
    "/var/lib/kubelet/pki/kubelet-client-current.pem": kubeletCertificate[name],
  };
  const config = {
    cgroupDriver: "systemd",
    clusterDomain: "cluster.local",
    clusterDNS: ["10.96.0.10"],
    syncFrequency: "0s",
  };
  return {
    name,
    files,
    config,
    pods: {},
    kubelet: ["/usr/bin/kubelet", "--config=/var/lib/kubelet/config.yaml"],
    dropIns: [],
  };
}

/** Tests edit it, and then give it to `surveyOf`. */
export function kubeadmCluster() {
  const [cp, worker] = [hostOf("cp-1"), hostOf("w-1")];
  for (const [open, secret] of Object.values(KEY_FILES)) Object.assign(cp.files, { [open]: CA.cert, [secret]: CA.key });
  cp.files[`${PKI}/sa.pub`] = createPublicKey(CA.key).export({ type: "spki", format: "pem" });
  cp.pods = {
    etcd: pod("etcd", "100m", ["name=cp-1", "data-dir=/var/lib/etcd"], "/var/lib/etcd"),
    "kube-apiserver": pod("kube-apiserver", "250m", [
      "advertise-address=10.0.0.11",
      "service-account-issuer=https://kubernetes.default.svc.cluster.local",
    ]),
    "kube-controller-manager": pod("kube-controller-manager", "200m", [
      "cluster-cidr=10.244.0.0/16",
      "allocate-node-cidrs=true",
    ]),
    "kube-scheduler": pod("kube-scheduler", "100m", []),
  };
  const nodes = Object.entries(ADDRESSES).map(([name, address]) => ({
    metadata: { name, labels: {} },
    spec: { taints: name === "cp-1" ? [{ key: "node-role.kubernetes.io/control-plane" }] : [] },
    status: {
      ...{ conditions: [{ type: "Ready", status: "True" }], addresses: [{ type: "InternalIP", address }] },
      ...{ allocatable: { cpu: "2", pods: "110" }, nodeInfo: { kubeletVersion: "v1.34.3" } },
    },
  }));
  const etcd = {
    version: "3.6.5",
    alarms: [],
    members: [{ name: "cp-1", peerURLs: ["https://10.0.0.11:2380"], isHealthy: true }],
  };
  return { cp, worker, nodes, pods: [], etcd, objects: [] };
}

/** Adds flags to a component, and files in a folder that it mounts. */
export function edit({ cp }, component, flags, files = {}) {
  const { containers, volumes } = cp.pods[component].spec;
  containers[0].command.push(...flags.map((flag) => `--${flag}`));
  if (Object.keys(files).length === 0) return;
  containers[0].volumeMounts.push({ name: "own", mountPath: "/in" });
  volumes.push({ name: "own", hostPath: { path: "/srv/own" } });
  for (const [name, text] of Object.entries(files)) cp.files[`/srv/own/${name}`] = text;
}

function askedOf(host, objects) {
  const manifests = Object.entries(host.pods).map(([name, text]) => [
    `/etc/kubernetes/manifests/${name}.yaml`,
    stringify(text),
  ]);
  const files = {
    ...host.files,
    ...Object.fromEntries(manifests),
    "/var/lib/kubelet/config.yaml": stringify(host.config),
  };
  const answers = {
    read: (paths) => paths.filter((path) => path in files).map((path) => `${path} ${btoa(files[path])}`),
    present: (paths) => paths.filter((path) => path in files),
    holder: () => ["kubeadm"],
    kubelet: () => host.kubelet,
    "drop-ins": () => host.dropIns,
    kubectl: (words) => [
      JSON.stringify({
        kind: "List",
        items: objects.filter(({ kind, metadata }) => words.includes(`${kind.toLowerCase()}/${metadata.name}`)),
      }),
    ],
  };
  const ask = async ([, question, ...words]) => ({
    hasFailed: false,
    stdout: `${answers[question](words).join("\n")}\n`,
    stderr: "",
  });
  return { target: { node: host.name }, values: {}, ask };
}

export async function surveyOf({ cp, worker, objects, ...cluster }) {
  const asked = new Map([cp, worker].map((host) => [host.name, askedOf(host, objects)]));
  const hosts = await Promise.all([...asked.values()].map((host) => readInstallation(host)));
  return { cluster, hosts, asked, ssh: {}, logins: new Map(), obstacles: [] };
}
