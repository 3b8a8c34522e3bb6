import type { Input } from "@pulumi/pulumi";

export interface ArtifactsArgs {
  /** A base URL for all downloads: `https://host/path` is fetched from `<mirror>/host/path`. A change restarts nothing. */
  mirror?: Input<string>;
  /** Takes the place of the registry in each image's name, as `host[:port][/path]`. A change restarts their pods. */
  imageRegistry?: Input<string>;
  /**
   * Whole image references, for `kubeApiserver`, `kubeControllerManager`, `kubeScheduler`, `kubeProxy`, `coreDns`,
   * `flannel`, `networkPolicies`, `metricsServer`, `haproxy` and `pause`. A change restarts what runs the image.
   */
  images?: Input<Record<string, Input<string>>>;
  /** For `kubelet`, `kubectl`, `etcd`, `containerd`, `runc` and `cniPlugins`. Another file restarts its service. */
  binaries?: Input<Record<string, Input<BinaryArgs>>>;
}

export interface BinaryArgs {
  /** Not for `kubelet` and `kubectl`, which follow `kubernetesVersion`. Default: see docs/reference/artifacts.md. */
  version?: Input<string>;
  /** A file laid out like upstream's. `{arch}` stands for amd64 or arm64. Needs `sha256`. Default: upstream's. */
  url?: Input<string>;
  /** The file's digest, by `amd64` and `arm64`. Default: the pinned one, else that in upstream's checksum file. */
  sha256?: Input<Record<string, Input<string>>>;
}
