import pinnedDigests from "../upstream/digests.json";
import { companionsOf } from "../upstream/versions";

export const ARCHITECTURES = ["amd64", "arm64"] as const;
export type Architecture = (typeof ARCHITECTURES)[number];

export const IMAGE_NAMES = [
  "kubeApiserver",
  "kubeControllerManager",
  "kubeScheduler",
  "kubeProxy",
  "coreDns",
  "flannel",
  "networkPolicies",
  "metricsServer",
  "haproxy",
  "pause",
] as const;
export type ImageName = (typeof IMAGE_NAMES)[number];

export type BinaryName = "kubelet" | "kubectl" | "etcd" | "containerd" | "runc" | "cniPlugins";

export interface BinaryChoice {
  version?: string;
  url?: string;
  sha256?: Partial<Record<Architecture, string>>;
}

export interface ArtifactChoices {
  mirror?: string;
  imageRegistry?: string;
  images?: Record<string, string>;
  binaries?: Partial<Record<BinaryName, BinaryChoice>>;
}

/** One architecture's file, with its digest or else the checksum file that has it. */
export interface Source {
  architecture: Architecture;
  url: string;
  sha256?: string;
  checksumsUrl?: string;
}

export interface Download {
  /** A `BinaryName`, or a user's tool after `tool-`. */
  name: string;
  version: string;
  /** For an archive, how many leading folders to drop. */
  strip?: number;
  sources: Source[];
}

export interface Artifacts {
  images: Record<ImageName, string>;
  downloads: Record<BinaryName, Download>;
}

interface Release {
  folder: string;
  file: string;
  checksums: string;
  strip?: number;
}

const github = (repository: string): string => `github.com/${repository}/releases/download/v{version}`;
const KUBERNETES_FOLDER = "dl.k8s.io/release/v{version}/bin/linux/{arch}";

const RELEASES: Record<BinaryName, Release> = {
  kubelet: { folder: KUBERNETES_FOLDER, file: "kubelet", checksums: "{file}.sha256" },
  kubectl: { folder: KUBERNETES_FOLDER, file: "kubectl", checksums: "{file}.sha256" },
  etcd: {
    folder: github("etcd-io/etcd"),
    file: "etcd-v{version}-linux-{arch}.tar.gz",
    checksums: "SHA256SUMS",
    strip: 1,
  },
  // The static build, as the other needs a newer glibc than some supported distributions have.
  containerd: {
    folder: github("containerd/containerd"),
    file: "containerd-static-{version}-linux-{arch}.tar.gz",
    checksums: "{file}.sha256sum",
    strip: 1,
  },
  runc: { folder: github("opencontainers/runc"), file: "runc.{arch}", checksums: "runc.sha256sum" },
  cniPlugins: {
    folder: github("containernetworking/plugins"),
    file: "cni-plugins-linux-{arch}-v{version}.tgz",
    checksums: "{file}.sha256",
    strip: 0,
  },
};

const PINNED: Record<BinaryName, Record<string, Record<Architecture, string>>> = pinnedDigests;

function resolveDownload(name: BinaryName, defaultVersion: string, { mirror, binaries }: ArtifactChoices): Download {
  const { folder, file, checksums, strip } = RELEASES[name];
  const { version = defaultVersion, url, sha256: chosen } = binaries?.[name] ?? {};
  const base = `${mirror ?? "https:/"}/${folder}`;
  const sources = ARCHITECTURES.flatMap((architecture): Source[] => {
    const fill = (template: string): string =>
      template.replace("{file}", file).replaceAll("{version}", version).replaceAll("{arch}", architecture);
    const sha256 = chosen?.[architecture] ?? (url ? undefined : PINNED[name][version]?.[architecture]);
    if (sha256) return [{ architecture, url: fill(url ?? `${base}/${file}`), sha256 }];
    return url ? [] : [{ architecture, url: fill(`${base}/${file}`), checksumsUrl: fill(`${base}/${checksums}`) }];
  });
  return { name, version, strip, sources };
}

export function resolveTool(name: string, { url = "", sha256, version = "" }: BinaryChoice): Download {
  const sources = ARCHITECTURES.filter((architecture) => sha256?.[architecture]).map((architecture) => ({
    architecture,
    url: url.replaceAll("{version}", version).replaceAll("{arch}", architecture),
    sha256: sha256![architecture],
  }));
  return { name: `tool-${name}`, version, strip: /\.(tar\.gz|tgz)$/.test(url) ? 0 : undefined, sources };
}

export function resolveArtifacts(kubernetesVersion: string, choices: ArtifactChoices = {}): Artifacts {
  const versions = companionsOf(kubernetesVersion);
  const image = (name: ImageName, registry: string, path: string): string =>
    choices.images?.[name] ?? `${choices.imageRegistry ?? registry}/${path}`;
  const kubernetes = (name: ImageName, path: string): string =>
    image(name, "registry.k8s.io", `${path}:v${kubernetesVersion}`);
  return {
    images: {
      kubeApiserver: kubernetes("kubeApiserver", "kube-apiserver"),
      kubeControllerManager: kubernetes("kubeControllerManager", "kube-controller-manager"),
      kubeScheduler: kubernetes("kubeScheduler", "kube-scheduler"),
      kubeProxy: kubernetes("kubeProxy", "kube-proxy"),
      coreDns: image("coreDns", "registry.k8s.io", `coredns/coredns:v${versions.coreDns}`),
      flannel: image("flannel", "ghcr.io", `flannel-io/flannel:v${versions.flannel}`),
      networkPolicies: image(
        "networkPolicies",
        "registry.k8s.io",
        `networking/kube-network-policies:v${versions.networkPolicies}`,
      ),
      metricsServer: image(
        "metricsServer",
        "registry.k8s.io",
        `metrics-server/metrics-server:v${versions.metricsServer}`,
      ),
      haproxy: image("haproxy", "docker.io", `library/haproxy:${versions.haproxy}`),
      pause: image("pause", "registry.k8s.io", `pause:${versions.pause}`),
    },
    downloads: {
      kubelet: resolveDownload("kubelet", kubernetesVersion, choices),
      kubectl: resolveDownload("kubectl", kubernetesVersion, choices),
      etcd: resolveDownload("etcd", versions.etcd, choices),
      containerd: resolveDownload("containerd", versions.containerd, choices),
      runc: resolveDownload("runc", versions.runc, choices),
      cniPlugins: resolveDownload("cniPlugins", versions.cniPlugins, choices),
    },
  };
}
