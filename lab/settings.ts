import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { BinaryArgs, ClusterArgs } from "../src";
import type { Companions } from "../src/spec/upstream/versions";
import { MIRROR, REGISTRY } from "./addresses";
import { ARCHITECTURE } from "./paths";
import { hostImage, LOGIN_USER } from "./toolchain/debian";
import { BUILT } from "./toolchain/programs";
import { releases } from "./toolchain/releases";

/** Images and hosts share the machine's disk, whose free share says nothing about one host. */
export const KUBELET_SETTINGS = {
  evictionHard: { "nodefs.available": "0%", "imagefs.available": "0%" },
  imageGCHighThresholdPercent: 100,
  ...(!existsSync("/sys/fs/cgroup/cgroup.controllers") && { failCgroupV1: false }),
};

/** Some machines withhold CAP_SYS_RESOURCE, and AppArmor profiles would be loaded into the machine's kernel. */
export const RUNTIME_SETTINGS = { restrict_oom_score_adj: true, disable_apparmor: true };

/** The size of the connection table is global to the machine. */
export const KUBE_PROXY_SETTINGS = { conntrack: { maxPerCore: 0 } };

/** Every argument, `nodes` aside, that a cluster on lab hosts needs. All are public options. */
export async function labSettings(kubernetesVersion: string, companions = BUILT): Promise<Omit<ClusterArgs, "nodes">> {
  const image = await hostImage();
  const { digests } = await releases(kubernetesVersion, companions);
  // The lab's builds are not upstream's files, so upstream's pinned digests would rightly refuse them.
  const pinned = (name: string): BinaryArgs => ({ sha256: { [ARCHITECTURE]: digests[name]! } });
  const chosen = (name: keyof Companions): BinaryArgs => ({ version: companions[name], ...pinned(name) });
  return {
    kubernetesVersion,
    ssh: {
      user: LOGIN_USER,
      privateKey: await readFile(join(image, "key"), "utf8"),
      hostKey: await readFile(join(image, "root/etc/ssh/ssh_host_ed25519_key.pub"), "utf8"),
    },
    artifacts: {
      mirror: MIRROR,
      imageRegistry: REGISTRY,
      images: {
        flannel: `${REGISTRY}/flannel-io/flannel:v${companions.flannel}`,
        haproxy: `${REGISTRY}/library/haproxy:${companions.haproxy}`,
      },
      binaries: {
        kubelet: pinned("kubelet"),
        kubectl: pinned("kubectl"),
        containerd: chosen("containerd"),
        // A version with no pinned digest, so its checksum file is used.
        etcd: { version: companions.etcd },
        runc: chosen("runc"),
        cniPlugins: chosen("cniPlugins"),
      },
    },
    containerd: {
      registries: { [REGISTRY]: { insecure: true } },
      config: { plugins: { "io.containerd.cri.v1.runtime": RUNTIME_SETTINGS } },
    },
    rollout: { timeoutSeconds: 90, soakSeconds: 0 },
    kubelet: { config: KUBELET_SETTINGS },
    // The machine's kernel may lack nft_queue, and hosts cannot load it.
    network: { kubeProxy: { config: KUBE_PROXY_SETTINGS }, policies: { enabled: false } },
  };
}
