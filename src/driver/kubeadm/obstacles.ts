// What keeps a cluster from being adopted, whatever the program says. Each is a sentence or two, with its remedy.
import { createPublicKey } from "node:crypto";
import { kubeletClient } from "../../renderers/certificates";
import { API_PORT } from "../../spec/addresses";
import { CONTAINERD_SOCKET, ETCD_DATA, KUBELET_CERTIFICATE, KUBELET_DATA } from "../../spec/host-paths";
import { plainPath } from "../../spec/parse/documents";
import { certificatesIn } from "../../spec/parse/pem";
import { isAtLeast } from "../../spec/upstream/versions";
import { addressOf, type LiveNode, readinessOf } from "../kubernetes";
import {
  apiVersionOf,
  controlPlanesIn,
  flagsOf,
  hostPathOf,
  type Installation,
  KEY_FILES,
  KEY_OPTIONS,
  KUBEADM_FLAGS,
  KUBESPRAY_FILES,
  manifestOf,
  versionIn,
} from "./installation";
import { demand, obstaclesOfPods } from "./pod-obstacles";
import { addressOfMember, type RunningCluster } from "./running-cluster";

/** Of a certificate or a key, in one form. */
export function publicKeyOf(pem = ""): string {
  try {
    return createPublicKey(pem).export({ type: "spki", format: "pem" }).toString();
  } catch {
    return "";
  }
}

function ofKubelet({ name, texts, present, kubeletFlags, kubeletConfig, dropIns }: Installation): string[] {
  if (present.some((path) => KUBESPRAY_FILES.includes(path)))
    return [
      `kubespray set ${name} up, and its clusters cannot be adopted. Make a new cluster, and move the workloads.`,
    ];
  if (!(KUBEADM_FLAGS in texts)) return [`kubeadm has not joined ${name}. Join it with kubeadm, or delete its Node.`];
  if (!kubeletFlags) return [`The kubelet of ${name} does not run. Start it.`];
  const setting = (flag: string, field: string): unknown =>
    plainPath(kubeletFlags[flag]?.at(-1) ?? kubeletConfig[field]);
  const user = certificatesIn(texts[KUBELET_CERTIFICATE])[0]?.subject.match(/^CN=(.*)/m)?.[1];
  return [
    ...demand(
      user === kubeletClient(name).commonName,
      `${KUBELET_CERTIFICATE} on ${name} is ${user ? `for ${user}` : "missing"}. Have the node join again under its name.`,
    ),
    ...demand(
      (setting("container-runtime-endpoint", "containerRuntimeEndpoint") || CONTAINERD_SOCKET) === CONTAINERD_SOCKET,
      `The kubelet of ${name} uses another runtime or socket. Move it to containerd at ${CONTAINERD_SOCKET}.`,
    ),
    ...demand(
      setting("cgroup-driver", "cgroupDriver") === "systemd",
      `The kubelet of ${name} uses cgroupfs. Drain it, and give it and containerd the systemd cgroup driver.`,
    ),
    ...demand(
      (setting("root-dir", "") ?? KUBELET_DATA) === KUBELET_DATA,
      `The kubelet of ${name} has another --root-dir. Drain it, and mount that disk at ${KUBELET_DATA}.`,
    ),
    ...dropIns
      .filter((path) => path.includes("/kubelet.service.d/") && !path.endsWith("/10-kubeadm.conf"))
      .map(
        (path) =>
          `${path} on ${name} changes the kubelet's unit. Move its flags to /etc/default/kubelet, and remove it.`,
      ),
  ];
}

function ofControlPlane({ name, texts, present, pods }: Installation, first: Installation, address?: string): string[] {
  const [api, etcd] = [flagsOf(pods["kube-apiserver"]), flagsOf(pods.etcd)];
  const ofKeys = KEY_OPTIONS.map((option) => KEY_FILES[option]).flatMap(([open, secret]) => [
    ...demand(present.includes(secret), `${name} lacks ${secret}. Put it there: kubestrap signs with it.`),
    ...demand(
      publicKeyOf(texts[open]) === publicKeyOf(first.texts[open]) && certificatesIn(texts[open]).length < 2,
      `${open} on ${name} is unlike that on ${first.name}, or holds several. Finish that rotation.`,
    ),
  ]);
  const ofEtcd = [
    ...demand(
      pods.etcd && hostPathOf(pods.etcd, etcd["data-dir"]?.[0] ?? "") === ETCD_DATA,
      `etcd on ${name} keeps its data elsewhere. Mount that disk at ${ETCD_DATA}, and correct ${manifestOf("etcd")}.`,
    ),
    ...demand(
      etcd.name?.[0] === name,
      `The etcd member on ${name} has another name. Set --name=${name} in its manifest.`,
    ),
  ];
  return [
    ...ofKeys,
    ...(pods.etcd
      ? ofEtcd
      : [`${name} uses an external etcd, which cannot be adopted. Move to kubeadm's stacked etcd.`]),
    ...demand(
      Number(api["secure-port"]?.[0] ?? API_PORT) === API_PORT,
      `The API server of ${name} has another port. Move it to ${API_PORT}.`,
    ),
    ...demand(
      api["advertise-address"]?.[0] === address,
      `The API server of ${name} advertises another address than its Node's, ${address}. Give its kubelet that as --node-ip.`,
    ),
  ];
}

function ofEtcd({ etcd, nodes }: RunningCluster, controlPlanes: Installation[], isWhole: boolean): string[] {
  if (!controlPlanes[0]?.pods.etcd) return [];
  if (!etcd) return [`etcd on ${controlPlanes[0].name} does not answer. Repair it.`];
  const addressOfHost = (name?: string): string | undefined =>
    addressOf(nodes.find((node) => node.metadata.name === name));
  const names = controlPlanes.map(({ name }) => name);
  return [
    ...demand(
      isAtLeast(etcd.version, "3.6.0"),
      `etcd is ${etcd.version}. Upgrade with kubeadm to 1.34, which brings etcd 3.6.`,
    ),
    ...[...new Set(etcd.alarms)].map(
      (alarm) => `etcd has the alarm ${alarm}. Clear its cause, and run etcdctl alarm disarm.`,
    ),
    ...etcd.members.flatMap((member) => {
      const { name = addressOfMember(member), isLearner, isHealthy } = member;
      if (isLearner) return `The etcd member ${name} is a learner. Promote it or remove it.`;
      if (isWhole && !names.includes(name))
        return `The etcd member ${name} is no control plane. Run etcdctl member remove.`;
      if (addressOfMember(member) !== addressOfHost(name))
        return `The etcd member ${name} has another address than its Node. Give its kubelet that as --node-ip.`;
      return demand(isHealthy, `The etcd member ${name} is not healthy. Repair it.`);
    }),
    ...names.flatMap((name) =>
      demand(
        etcd.members.some((member) => member.name === name),
        `${name} is no member of etcd. Have it join again with kubeadm.`,
      ),
    ),
  ];
}

/** `hosts` lacks those that could not be read. */
export function obstaclesOf(cluster: RunningCluster, hosts: Installation[]): string[] {
  const controlPlanes = controlPlanesIn(hosts);
  const version = apiVersionOf(controlPlanes[0]);
  const ofNode = (node: LiveNode): string[] => {
    const { name } = node.metadata;
    const host = hosts.find((each) => each.name === name);
    const isControlPlane = controlPlanes.includes(host!);
    if (host?.isTaken) return [];
    return [
      ...demand(readinessOf(node) === "True", `${name} is not Ready. Repair it, or delete its Node.`),
      ...demand(
        versionIn(node.status.nodeInfo.kubeletVersion) === version &&
          (!isControlPlane || apiVersionOf(host) === version),
        `${name} does not run ${version} throughout. Finish the upgrade with kubeadm.`,
      ),
      ...(host ? ofKubelet(host) : []),
      ...(isControlPlane ? ofControlPlane(host!, controlPlanes[0]!, addressOf(node)) : []),
      ...obstaclesOfPods(node, cluster.pods, !isControlPlane),
    ];
  };
  return [...cluster.nodes.flatMap(ofNode), ...ofEtcd(cluster, controlPlanes, hosts.length === cluster.nodes.length)];
}

export function refusalOf(obstacles: string[]): Error {
  const lines = [...new Set(obstacles)].map((obstacle) => `- ${obstacle}`);
  return new Error(["The cluster cannot be adopted as it is:", ...lines, "Nothing that runs was changed."].join("\n"));
}
