// From a surveyed cluster to the arguments that describe it: only what differs from the defaults.
import { isDeepStrictEqual } from "node:util";
import { parse } from "yaml";
import { Adoption, Role } from "../../args";
import type { AskedHost } from "../../driver/host-session";
import { OTHER_ENCRYPTION, readEncryption } from "../../driver/kubeadm/encryption";
import {
  apiVersionOf,
  controlPlanesIn,
  flagsOf,
  type Installation,
  KEY_FILES,
  KEY_OPTIONS,
  PKI,
  readFiles,
} from "../../driver/kubeadm/installation";
import { listed } from "../../driver/kubeadm/running-cluster";
import { addressOf, type LiveNode, SYSTEM } from "../../driver/kubernetes";
import { apiServiceNames, LOOPBACK } from "../../renderers/certificates";
import { API_PORT, certificateName, familyOf } from "../../spec/addresses";
import { Place } from "../../spec/parse/combinators";
import type { Document } from "../../spec/parse/documents";
import { certificatesIn } from "../../spec/parse/pem";
import { type ImageName, resolveArtifacts } from "../../spec/resolve/artifacts";
import { INITIAL_KEY } from "../../spec/resolve/keyrings";
import { merge } from "../../spec/resolve/merge";
import { type NetworkSpec, resolveNetwork } from "../../spec/resolve/network";
import { CONTROL_PLANE_KEY } from "../../spec/resolve/node";
import { type Addons, addonsOf } from "./addons";
import { controlPlaneOf } from "./control-plane";
import { pruned, Stored, unless, unlessEmpty, withCredentialsStored } from "./draft";
import { kubeletsOf } from "./kubelets";
import type { Survey } from "./survey";

async function pkiOf(host: AskedHost, { texts }: Installation): Promise<Document> {
  const keys = await readFiles(
    host,
    KEY_OPTIONS.map((option) => KEY_FILES[option][1]),
  );
  const keyringOf = ([open, secret]: readonly [string, string]): Document => {
    const certificate = open.endsWith(".crt") ? new Stored(texts[open] ?? "", false) : undefined;
    return { active: INITIAL_KEY, keys: { [INITIAL_KEY]: { certificate, key: new Stored(keys[secret] ?? "") } } };
  };
  // One that lacks its key is an obstacle already.
  const whole = KEY_OPTIONS.filter((option) => keys[KEY_FILES[option][1]]);
  return Object.fromEntries(whole.map((option) => [option, keyringOf(KEY_FILES[option])]));
}

function artifactsOf(version: string, { pods }: Installation, addons: Addons, etcd?: string): Document {
  const imageOf = (name: keyof typeof pods): string | undefined => pods[name]?.containers[0]!.image;
  const live: Partial<Record<ImageName, string>> = {
    kubeApiserver: imageOf("kube-apiserver"),
    kubeControllerManager: imageOf("kube-controller-manager"),
    kubeScheduler: imageOf("kube-scheduler"),
    ...addons.images,
  };
  const imageRegistry = unless(live.kubeApiserver!.replace(/\/[^/]*$/, ""), "registry.k8s.io");
  const { images, downloads } = resolveArtifacts(version, { imageRegistry });
  const others = Object.entries(live).map(([name, image]) => [name, unless(image, images[name as ImageName])]);
  return {
    imageRegistry,
    images: Object.fromEntries(others),
    binaries: { etcd: { version: unless(etcd, downloads.etcd.version) } },
  };
}

/** The names in the API servers' certificates that ours would lack. */
function extraSansOf(controlPlanes: Installation[], nodes: LiveNode[], network: NetworkSpec, endpoint = ""): string[] {
  const usual = [...apiServiceNames(network), ...LOOPBACK, endpoint.replace(/:\d+$|[[\]]/g, "")];
  const names = controlPlanes.flatMap(({ name, texts }) => {
    const own = [...usual, name, addressOf(nodes.find(({ metadata }) => metadata.name === name))];
    const listing = certificatesIn(texts[`${PKI}/apiserver.crt`])[0]?.subjectAltName ?? "";
    const all = [...listing.matchAll(/(?:DNS|IP Address):([^,]+)/g)].map(
      ([, each]) => certificateName(each, new Place()) ?? each!,
    );
    return all.filter((each) => !own.includes(each));
  });
  return [...new Set(names)];
}

const isReserved = ({ spec }: LiveNode): boolean => Boolean(spec.taints?.some(({ key }) => key === CONTROL_PLANE_KEY));

function nodeOf(node: LiveNode, isControlPlane: boolean, network: NetworkSpec): Document {
  const addresses = (node.status.addresses ?? [])
    .filter(({ type }) => type === "InternalIP")
    .map(({ address }) => address);
  const second =
    network.podCidrs[1] && addresses.find((address) => familyOf(address) === familyOf(network.podCidrs[1]!));
  return { role: isControlPlane ? Role.ControlPlane : Role.Worker, address: addresses[0], secondaryAddress: second };
}

/** One program describes all control planes. */
async function commonControlPlane({ asked, hosts }: Survey, dnsDomain: string, obstacles: string[]): Promise<Document> {
  const all: [string, Document][] = [];
  for (const host of controlPlanesIn(hosts))
    await controlPlaneOf(asked.get(host.name)!, host, dnsDomain).then(
      (settings) => all.push([host.name, settings]),
      ({ message }: Error) => obstacles.push(message),
    );
  const [firstName, first = {}] = all[0] ?? [];
  for (const [name, own] of all)
    for (const option of Object.keys(own).filter((each) => !isDeepStrictEqual(own[each], first[each])))
      obstacles.push(
        `The manifest of the ${option} on ${name} is unlike that on ${firstName}. Make the same edits on every control plane.`,
      );
  return first;
}

async function encryptionOf(host: AskedHost, first: Installation, obstacles: string[]): Promise<Document | undefined> {
  const live = await readEncryption(host, first);
  if (live === null) obstacles.push(OTHER_ENCRYPTION);
  if (!live) return undefined;
  const keys = Object.fromEntries(live.keys.map(([name, secret]) => [name, { key: new Stored(secret) }]));
  return {
    keyring: { active: live.keys[0]![0], keys },
    resources: unlessEmpty(live.resources.filter((each) => each !== "secrets")),
  };
}

export async function argumentsOf(survey: Survey, podCidrs?: string[]): Promise<[args: Document, obstacles: string[]]> {
  const { cluster, hosts, asked, logins } = survey;
  const controlPlanes = controlPlanesIn(hosts);
  const [first, host, obstacles] = [controlPlanes[0]!, asked.get(controlPlanes[0]!.name)!, [] as string[]];
  const ranges = {
    podCidrs: flagsOf(first.pods["kube-controller-manager"])["cluster-cidr"]?.[0]!.split(",") ?? podCidrs,
    serviceCidrs: flagsOf(first.pods["kube-apiserver"])["service-cluster-ip-range"]?.[0]!.split(","),
    dnsDomain: first.kubeletConfig.clusterDomain as string | undefined,
  };
  if (!ranges.podCidrs) obstacles.push("kubeadm was given no podSubnet. Give your pod network's range as --pod-cidr.");
  const [network, usual] = [resolveNetwork({ network: ranges }), resolveNetwork({})];
  const [record] = await listed(host, `${SYSTEM} configmap/kubeadm-config`);
  const { clusterName, controlPlaneEndpoint: endpoint } = parse(record?.data?.ClusterConfiguration ?? "") ?? {};
  const kubernetesVersion = apiVersionOf(first);
  const [addons, { kubelet, byNode }] = [await addonsOf(host, network), kubeletsOf(hosts, network)];
  const isControlPlane = ({ metadata }: LiveNode): boolean => controlPlanes.some(({ name }) => name === metadata.name);
  const isOpen = !cluster.nodes.filter(isControlPlane).every(isReserved);
  const nodes = cluster.nodes.map((node) => {
    const { name } = node.metadata;
    const taints = isOpen && isReserved(node) ? [{ key: CONTROL_PLANE_KEY, effect: "NoSchedule" }] : undefined;
    return [
      name,
      { ...nodeOf(node, isControlPlane(node), network), taints, ssh: logins.get(name), ...byNode.get(name) },
    ];
  });
  const args = {
    ...{
      adoption: Adoption.Trial,
      kubernetesVersion,
      clusterName,
      endpoint: endpoint?.replace(new RegExp(`:${API_PORT}$`), ""),
    },
    ...{ ssh: survey.ssh, nodes: Object.fromEntries(nodes), scheduleOnControlPlanes: isOpen || undefined },
    externalCloudProvider: hosts.some(({ kubeletFlags }) => kubeletFlags?.["cloud-provider"]) || undefined,
    pki: await pkiOf(host, first),
    encryption: await encryptionOf(host, first, obstacles),
    ...merge<Document>(await commonControlPlane(survey, network.dnsDomain, obstacles), {
      apiServer: { extraSans: unlessEmpty(extraSansOf(controlPlanes, cluster.nodes, network, endpoint)) },
    }),
    kubelet,
    containerd: { managed: false },
    network: {
      ...Object.fromEntries(
        Object.entries(ranges).map(([name, value]) => [name, unless(value, usual[name as keyof typeof ranges])]),
      ),
      ...{ flannel: { enabled: false }, ...addons.network },
    },
    metricsServer: { enabled: false },
    artifacts: artifactsOf(kubernetesVersion, first, addons, cluster.etcd?.version),
  };
  return [withCredentialsStored(pruned(args)!), [...obstacles, ...addons.obstacles]];
}
