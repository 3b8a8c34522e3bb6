// `adoption`: compares a cluster that kubeadm made with the program, before any host changes hands.
import { isDeepStrictEqual } from "node:util";
import type { AdoptionJob, Dialled } from "../../protocol/jobs";
import { APPLY, textOfDocument } from "../cluster/apply";
import type { Dialer } from "../dialer";
import { type HostSession, onHost, withHost } from "../host-session";
import { addressOf, type LiveNode } from "../kubernetes";
import { atOnce, MOST_AT_ONCE } from "../lanes";
import type { Progress } from "../progress";
import { OTHER_ENCRYPTION, readEncryption } from "./encryption";
import {
  apiVersionOf,
  controlPlanesIn,
  flagsOf,
  type Installation,
  KEY_FILES,
  KEY_OPTIONS,
  readInstallation,
} from "./installation";
import { obstaclesOf, publicKeyOf, refusalOf } from "./obstacles";
import { kubeadmsKubectl, listed, readCluster, type RunningCluster } from "./running-cluster";

const AGAIN = "Correct it, or run kubestrap import again.";

function differencesOfNodes({ hosts, paused }: AdoptionJob, nodes: LiveNode[], found: Installation[]): string[] {
  const named = [...paused, ...hosts.map(({ target }) => target.node)];
  const ofHost = ({ target: { node: name, address }, isControlPlane = false }: Dialled): string[] => {
    const [node, host] = [
      nodes.find(({ metadata }) => metadata.name === name),
      found.find((each) => each.name === name)!,
    ];
    if (!node) return [`The cluster has no Node ${name}. Take it out of nodes, and add it after the commit.`];
    return [
      ...(addressOf(node) === address ? [] : [`nodes.${name}.address is not its Node's, ${addressOf(node)}. ${AGAIN}`]),
      ...(controlPlanesIn([host]).length === +isControlPlane ? [] : [`nodes.${name}.role is not its host's. ${AGAIN}`]),
    ];
  };
  return [
    ...nodes
      .filter(({ metadata }) => !named.includes(metadata.name))
      .map(({ metadata }) => `The Node ${metadata.name} is not in nodes. Add it; one can leave after the commit.`),
    ...hosts.flatMap(ofHost),
  ];
}

export function differencesOfSettings(
  { wanted }: AdoptionJob,
  first: Installation,
  { etcd }: RunningCluster,
): string[] {
  const [api, controllers] = [flagsOf(first.pods["kube-apiserver"]), flagsOf(first.pods["kube-controller-manager"])];
  const rows: [option: string, given: unknown, live: unknown][] = [
    ["kubernetesVersion", wanted.kubernetesVersion, apiVersionOf(first)],
    ["artifacts.binaries.etcd.version", wanted.etcdVersion, etcd?.version],
    ["network.serviceCidrs", wanted.serviceCidrs.join(), api["service-cluster-ip-range"]?.[0]],
    ["network.podCidrs", wanted.podCidrs.join(), controllers["cluster-cidr"]?.[0]],
    ["network.dnsDomain", wanted.dnsDomain, first.kubeletConfig.clusterDomain],
  ];
  return [
    ...rows
      .filter(([, given, live]) => live !== undefined && live !== given)
      .map(([option, , live]) => `${option} is not the cluster's, which is ${live}. ${AGAIN}`),
    ...KEY_OPTIONS.filter(
      (option) => publicKeyOf(wanted.keys[option]) !== publicKeyOf(first.texts[KEY_FILES[option][0]]),
    ).map((option) => `pki.${option} has another key than the cluster. ${AGAIN}`),
  ];
}

async function differencesOfEncryption(
  host: HostSession,
  { wanted }: AdoptionJob,
  first: Installation,
): Promise<string[]> {
  const live = await readEncryption(host, first);
  if (live === null) return [OTHER_ENCRYPTION];
  const inOrder = (keys: string[][] = []): unknown => [keys[0], Object.fromEntries(keys)];
  const isCovered = (wanted.encryptedResources ?? []).every((resource) => live?.resources.includes(resource));
  return isDeepStrictEqual(inOrder(live?.keys), inOrder(wanted.encryptionKeys)) && (!live || isCovered)
    ? []
    : [`encryption is not as the cluster has it, and can change only after the commit. ${AGAIN}`];
}

async function findObstacles(host: HostSession, job: AdoptionJob, found: Installation[]): Promise<string[]> {
  const first = found.find(({ name }) => name === host.target.node)!;
  const isKubeadms = found.some(({ isTaken }) => !isTaken);
  if (!isKubeadms || controlPlanesIn([first]).length === 0)
    return differencesOfNodes(job, await listed<LiveNode>(host, "nodes"), found);
  const cluster = await readCluster(host);
  return [
    ...job.paused.map((name) => `nodes.${name}.state must be active until every host has been taken.`),
    ...differencesOfNodes(job, cluster.nodes, found),
    ...obstaclesOf(cluster, found),
    ...differencesOfSettings(job, first, cluster),
    ...(await differencesOfEncryption(host, job, first)),
  ];
}

export async function prepareAdoption(job: AdoptionJob, dialer: Dialer, progress: Progress): Promise<string> {
  progress.expect(1);
  const found: Installation[] = [];
  await atOnce(job.hosts, MOST_AT_ONCE, async (host) => found.push(await withHost(host, dialer, readInstallation)));
  found.sort((one, other) => (one.name < other.name ? -1 : 1));
  await onHost(job.hosts[0]!, dialer, progress, async (host) => {
    const obstacles = await findObstacles(host, job, found);
    if (obstacles.length > 0) throw refusalOf(obstacles);
    // Our first API server needs these to reach a kubelet.
    await kubeadmsKubectl(host, APPLY, job.objects.map(textOfDocument).join("\n"));
    return "the cluster can be adopted";
  });
  return "";
}
