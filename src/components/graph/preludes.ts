// The commands that only a cluster with `adoption` or `networkMigration` has. They run once all hosts are staged, before any changes.
import * as pulumi from "@pulumi/pulumi";
import { Adoption } from "../../args";
import { documentOf } from "../../protocol/cluster-work";
import type { AdoptionJob, Job } from "../../protocol/jobs";
import { accessRules } from "../../renderers/objects/access";
import { labelled } from "../../renderers/objects/inventory";
import type { ClusterObjects } from "../../renderers/objects";
import type { ClusterInput } from "../../spec/parse/cluster";
import { resolveCluster } from "../../spec/resolve/cluster";
import { activeFirst, keyIn } from "../../spec/resolve/keyrings";
import { showKubeadmsFiles } from "../preview/kubeadms-files";
import { dialledOf } from "./cluster-handle";
import { driven } from "./driven";
import type { NodeSet } from "./node-set";
import type { OwnCluster } from "./own-cluster";

function settingsToCompare(input: ClusterInput): AdoptionJob["wanted"] {
  const { kubernetesVersion, network, artifacts, keyrings } = resolveCluster(input);
  const { serviceCidrs, podCidrs, dnsDomain } = network;
  const keys = Object.entries(input.pki!).flatMap(([option, keyring]) =>
    typeof keyring === "object" ? [[option, keyring.keys![keyring.active!]!.key]] : [],
  );
  return {
    ...{ kubernetesVersion, serviceCidrs, podCidrs, dnsDomain, etcdVersion: artifacts.downloads.etcd.version },
    keys: Object.fromEntries(keys),
    encryptionKeys:
      input.encryption?.keyring &&
      activeFirst(keyrings.encryption).map((name) => [name, keyIn(input, "encryption", name).key!]),
    encryptedResources: input.encryption?.resources,
  };
}

const noncesOf = (nodes: NodeSet): pulumi.Output<string[]> =>
  nodes.joining().apply((all) => all.map(({ nonce }) => nonce));

function adoption(cluster: OwnCluster, nodes: NodeSet, after: pulumi.Resource[]): pulumi.Resource {
  const { prefix, settings, dialling, parent } = cluster;
  const { active, paused } = settings.shape;
  const names = [...active.controlPlanes, ...active.workers];
  const hosts = names.map((name) =>
    dialledOf(cluster, name).apply((host) => ({ ...host, isControlPlane: settings.isControlPlane(name) })),
  );
  const reads = [
    "kubernetesVersion|pki|encryption",
    "network podCidrs|serviceCidrs|dnsDomain",
    "artifacts binaries etcd",
  ];
  const objects = accessRules().map((rule) => documentOf(labelled(rule)));
  const job = pulumi
    .all([pulumi.all(hosts), settings.input.derive(reads, settingsToCompare), noncesOf(nodes)])
    .apply(([hosts, wanted, triggers]) => ({ verb: "adoption", hosts, paused, wanted, objects, triggers }) as Job);
  const hooks = showKubeadmsFiles(`${prefix}/adoption`, settings, names, parent);
  return driven(`${prefix}/adoption`, { launcher: dialling.launcher, job, hooks }, parent, after);
}

function network(
  cluster: OwnCluster,
  nodes: NodeSet,
  objects: pulumi.Output<ClusterObjects>,
  after: pulumi.Resource[],
): pulumi.Resource {
  const { prefix, settings, dialling, parent } = cluster;
  const { controlPlanes, workers } = settings.shape.active;
  const job = pulumi
    .all([cluster.firstControlPlane(), objects, noncesOf(nodes)])
    .apply(([first, { early }, triggers]): Job => ({
      ...{ verb: "network", ...first, triggers, names: [...controlPlanes, ...workers] },
      objects: early
        .filter(({ metadata }) => metadata.name.includes("kube-flannel"))
        .map((object) => documentOf(object)),
    }));
  return driven(`${prefix}/network`, { launcher: dialling.launcher, job }, parent, after);
}

export function preludes(
  cluster: OwnCluster,
  nodes: NodeSet,
  objects: pulumi.Output<ClusterObjects>,
  after: pulumi.Resource[],
): pulumi.Resource[] {
  const { isDormant, input } = cluster.settings;
  if (isDormant) return [];
  return [
    ...(input.immediate.adoption === Adoption.Trial ? [adoption(cluster, nodes, after)] : []),
    ...(input.immediate.networkMigration ? [network(cluster, nodes, objects, after)] : []),
  ];
}
