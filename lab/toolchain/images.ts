import { join } from "node:path";
import { containerBase } from "./debian";
import { IN_IMAGES, kubernetes } from "./kubernetes";
import { type Image, registryContent } from "./oci";
import { coreDns, EARLIER, etcd, flannel, BUILT, metricsServer } from "./programs";

/** The images of a cluster, at upstream's names and with each program where upstream has it. */
export async function images(kubernetesVersion: string, companions = BUILT): Promise<string> {
  const base = await containerBase();
  const programs = await kubernetes(kubernetesVersion);
  const pause = { entrypoint: ["sleep", "inf"] };
  const table: Record<string, Image> = {
    ...Object.fromEntries(
      IN_IMAGES.map((name) => [
        `${name}:v${kubernetesVersion}`,
        { files: { [`usr/local/bin/${name}`]: join(programs, name) } },
      ]),
    ),
    [`coredns/coredns:v${companions.coreDns}`]: {
      files: { coredns: join(await coreDns(companions.coreDns), "coredns") },
      // Format 1 could not pull such an image.
      hasAbsentPlatform: companions.coreDns !== EARLIER.coreDns,
      entrypoint: ["/coredns"],
    },
    [`flannel-io/flannel:v${companions.flannel}`]: { files: { "opt/bin/flanneld": join(await flannel(), "flanneld") } },
    [`metrics-server/metrics-server:v${companions.metricsServer}`]: {
      files: { "metrics-server": join(await metricsServer(companions.metricsServer), "metrics-server") },
      entrypoint: ["/metrics-server"],
    },
    [`library/haproxy:${companions.haproxy}`]: {},
    "library/busybox:1": {},
    "pause:3.10": pause,
    "pause:3.10.1": pause,
    "pause:3.10.2": pause,
    // For kubeadm.
    [`etcd:${companions.etcd}-0`]: { files: { "usr/local/bin/etcd": join(await etcd(companions.etcd), "etcd") } },
  };
  return registryContent(`images-${kubernetesVersion}`, base, table);
}
