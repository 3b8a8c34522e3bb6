import type { Download } from "../spec/resolve/artifacts";
import type { ClusterSpec } from "../spec/resolve/cluster";
import type { NodeSpec } from "../spec/resolve/node";
import { seenFromPool } from "../spec/resolve/pool";
import { toolDownloads } from "./node/extras";
import { kernelModules, sysctls } from "./node/system";
import { servicesFor } from "./node-services";
import { flannelCleanups } from "./objects/flannel";
import type { File, Placement, Service } from "./service";

/** All that one host runs at one time. */
export interface Generation {
  services: Service[];
  downloads: Download[];
  images: string[];
  modules: string[];
  sysctls: [name: string, value: string][];
  /** Arguments that the host refuses to change, by name. */
  fixed: Record<string, string>;
  /** Commands that remove the add-ons' firewall rules, each after its image. */
  cleanups: string[][];
}

/** Pods need these, so each host pulls their images beforehand. */
const NEEDED_ADDONS = ["kubeProxy", "flannel", "coreDns", "networkPolicies"] as const;

function cleanups(cluster: ClusterSpec): string[][] {
  const { addons, artifacts } = cluster;
  return [
    ...(addons.kubeProxy ? [[artifacts.images.kubeProxy, "/usr/local/bin/kube-proxy", "--cleanup"]] : []),
    ...(addons.flannel ? flannelCleanups(cluster) : []),
  ];
}

export function renderGeneration(whole: ClusterSpec, node: NodeSpec, placement: Placement): Generation {
  const cluster = seenFromPool(whole, node.pool);
  const { images, downloads } = cluster.artifacts;
  const services = servicesFor(placement).flatMap(({ render }) => render(cluster, node) ?? []);
  const linked = new Set(services.flatMap(({ links = [] }) => links.map(({ download }) => download)));
  const addons = NEEDED_ADDONS.filter((addon) => cluster.addons[addon]);
  return {
    services,
    downloads: [...Object.values(downloads), ...toolDownloads(node.host.binaries)].filter(({ name }) =>
      linked.has(name),
    ),
    images: [...services.flatMap((service) => service.images ?? []), ...addons.map((addon) => images[addon])],
    modules: kernelModules(node),
    sysctls: sysctls(cluster, node),
    fixed: {
      role: node.role,
      "containerd.managed": String(node.containerd.managed ?? true),
      "network.podCidrs": cluster.network.podCidrs.join(),
      "network.serviceCidrs": cluster.network.serviceCidrs.join(),
      "network.dnsDomain": cluster.network.dnsDomain,
      "network.flannel.enabled": String(addons.includes("flannel")),
      ...(node.pool.owner && { pool: node.pool.owner }),
      ...(node.providerId && { providerId: node.providerId }),
    },
    cleanups: cleanups(cluster),
  };
}

export function filesOf({ services }: Generation): File[] {
  return services.flatMap(({ files = [] }) => files);
}
