import { join } from "node:path";
import { allOf } from "./cache";
import { containerBase } from "./debian";
import { IN_IMAGES, kubernetes } from "./kubernetes";
import { type Image, registryContent } from "./oci";
import { coreDns, EARLIER, etcd, flannel, BUILT, metricsServer } from "./programs";

/** The images of a cluster, at upstream's names and with each program where upstream has it. */
export async function images(kubernetesVersion: string, companions = BUILT): Promise<string> {
  const built = await allOf({
    base: containerBase(),
    kubernetes: kubernetes(kubernetesVersion),
    coreDns: coreDns(companions.coreDns),
    flannel: flannel(),
    etcd: etcd(companions.etcd),
  });
  const pause = { entrypoint: ["sleep", "inf"] };
  const table: Record<string, Image> = {
    ...Object.fromEntries(
      IN_IMAGES.map((name) => [
        `${name}:v${kubernetesVersion}`,
        { files: { [`usr/local/bin/${name}`]: join(built.kubernetes, name) } },
      ]),
    ),
    [`coredns/coredns:v${companions.coreDns}`]: {
      files: { coredns: join(built.coreDns, "coredns") },
      // Format 1 could not pull such an image.
      hasAbsentPlatform: companions.coreDns !== EARLIER.coreDns,
      entrypoint: ["/coredns"],
    },
    [`flannel-io/flannel:v${companions.flannel}`]: { files: { "opt/bin/flanneld": join(built.flannel, "flanneld") } },
    [`library/haproxy:${companions.haproxy}`]: {},
    "library/busybox:1": {},
    "pause:3.10": pause,
    "pause:3.10.1": pause,
    "pause:3.10.2": pause,
    // For kubeadm.
    [`etcd:${companions.etcd}-0`]: { files: { "usr/local/bin/etcd": join(built.etcd, "etcd") } },
  };
  return registryContent(`images-${kubernetesVersion}`, built.base, table);
}

/** Apart from the others, as a cluster works without it and it is slow to build. */
export async function metricsServerImage(): Promise<string> {
  const files = { "metrics-server": join(await metricsServer(BUILT.metricsServer), "metrics-server") };
  const table = {
    [`metrics-server/metrics-server:v${BUILT.metricsServer}`]: { files, entrypoint: ["/metrics-server"] },
  };
  return registryContent("metrics-server-image", await containerBase(), table);
}
