import type { ClusterInput } from "../../spec/parse/cluster";
import type { Manifest } from "../../spec/parse/manifests";
import { type ClusterSpec, mayGoBack, resolveCluster } from "../../spec/resolve/cluster";
import { unlessInitial } from "../../spec/resolve/keyrings";
import { merge } from "../../spec/resolve/merge";
import { type PoolSpec, resolvePools } from "../../spec/resolve/pool";
import { CLUSTER_FEEDS, effectsOf, patternsOf, type Rendering } from "../feeds";
import { sortedEntries } from "../format/serialize";
import { accessRules } from "./access";
import { CORE_DNS_FEEDS, coreDnsDeployment, coreDnsSetup } from "./core-dns";
import { addonReads, EXTRA_FEEDS, extraAddons } from "./extra-addons";
import { flannel, FLANNEL_FEEDS, flannelCleanups, vxlanPort } from "./flannel";
import { handovers, iptablesAddons } from "./handover";
import { labelled } from "./inventory";
import { KUBE_PROXY_FEEDS, kubeProxy } from "./kube-proxy";
import { KUBELET_CONFIG_FEEDS, kubeletConfigs } from "./kubelet-configs";
import { nodeReads } from "./node-reads";
import type { KubernetesObject } from "./object";

export interface ClusterObjects {
  /** Applied once the control planes run, before any new worker registers. */
  early: KubernetesObject[];
  /** Applied once pods can reach Services. */
  late: KubernetesObject[];
  /** Whether nodes become Ready, and pods reach Services, with nothing but our own add-ons. */
  hasPodNetwork: boolean;
  hasServiceProxy: boolean;
  /** And whether Services have names too. */
  hasOwnServices: boolean;
  /** The add-ons in iptables mode, and what is applied only while they move there. */
  iptablesAddons?: string[];
  handovers?: KubernetesObject[];
  /** The UDP port on which nodes exchange pods' packets, if we know it. */
  tunnelPort?: number;
  /** With flannel off: what removes its rules from a host, should it have been on. */
  flannelCleanups?: string[][];
}

/** The add-ons read the CA only when they start. */
function trusting({ keyrings }: ClusterSpec, object: KubernetesObject): KubernetesObject {
  const keys = unlessInitial(keyrings["kubernetes-ca"].keys);
  const template = { metadata: { annotations: { "kubestrap/trusted-cas": keys } } };
  return keys && isWorkload(object) ? (merge<object>(object, { spec: { template } }) as KubernetesObject) : object;
}

export function hasOwnServices({ addons }: ClusterSpec): boolean {
  return Boolean(addons.flannel && addons.kubeProxy && addons.coreDns);
}

/** kubeadm keeps its add-ons for as long as it may get the cluster back. */
export function renderObjects(whole: ClusterSpec, pools: PoolSpec[]): ClusterObjects {
  const cluster = mayGoBack(whole) ? { ...whole, addons: {} } : whole;
  const { addons } = cluster;
  const early = [
    ...accessRules(),
    ...addonReads(),
    ...(addons.kubeProxy ? kubeProxy(cluster) : []),
    ...(addons.flannel ? flannel(cluster) : []),
    ...(addons.coreDns ? coreDnsSetup(cluster) : []),
    ...kubeletConfigs(cluster, pools),
  ];
  const finished = (object: KubernetesObject): KubernetesObject => labelled(trusting(cluster, object));
  return {
    early: [...early, ...nodeReads(early)].map(finished),
    late: [...(addons.coreDns ? [coreDnsDeployment(cluster)] : []), ...extraAddons(cluster)].map(finished),
    hasPodNetwork: Boolean(addons.flannel),
    hasServiceProxy: Boolean(addons.kubeProxy),
    hasOwnServices: hasOwnServices(cluster),
    iptablesAddons: iptablesAddons(cluster),
    handovers: handovers(cluster),
    tunnelPort: vxlanPort(cluster),
    flannelCleanups: addons.flannel ? undefined : flannelCleanups(cluster),
  };
}

const FEEDS = [CLUSTER_FEEDS, KUBE_PROXY_FEEDS, FLANNEL_FEEDS, CORE_DNS_FEEDS, KUBELET_CONFIG_FEEDS, ...EXTRA_FEEDS];

export const OBJECTS_RENDERING: Rendering<ClusterInput, ClusterObjects, string[]> = {
  reads: patternsOf(FEEDS),
  render: (input) => (input.kubernetesVersion ? renderObjects(resolveCluster(input), resolvePools(input)) : undefined),
  effects: (path) => effectsOf(FEEDS, path),
};

/** Users' objects, with those first that others cannot be made without. */
export function renderManifests(manifests: Record<string, Manifest[]> = {}): KubernetesObject[] {
  const rank = ({ kind }: Manifest): number => (["Namespace", "CustomResourceDefinition"].includes(kind) ? 0 : 1);
  const objects = sortedEntries(manifests).flatMap(([, entries]) => entries);
  return objects.sort((first, second) => rank(first) - rank(second)).map(labelled);
}

/** As kubectl names it. */
export function nameOf({ kind, metadata }: KubernetesObject): string {
  return `${kind.toLowerCase()}/${metadata.name}`;
}

export function isWorkload(object: KubernetesObject): object is KubernetesObject & { spec: { template: object } } {
  return object.kind === "DaemonSet" || object.kind === "Deployment";
}

export function workloadsIn(objects: KubernetesObject[]): string[] {
  return objects.filter(isWorkload).map(nameOf);
}
