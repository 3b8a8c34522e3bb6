import { type Companions, companionsOf } from "../../src/spec/upstream/versions";
import { condaPrefix } from "./conda";
import { goBinaries } from "./go";

export const VERSIONS = {
  kubernetes: "1.34.3",
  pulumi: "3.248.0",
  pulumiYaml: "1.25.0",
  pulumiKubernetes: "4.24.1",
  terraformTls: "4.3.0",
};

/** The defaults, but for the three that cannot be built here. */
export const BUILT: Companions = {
  ...companionsOf(VERSIONS.kubernetes),
  containerd: "2.3.7",
  flannel: "0.28.4",
  haproxy: "2.6",
};

/** What upgrades start from: format 1's defaults, with an etcd of the same minor. */
export const EARLIER: Companions = {
  ...BUILT,
  etcd: "3.6.17",
  containerd: "2.3.4",
  runc: "1.4.3",
  cniPlugins: "1.9.1",
  coreDns: "1.14.6",
};

export const NEXT_ETCD: Companions = { ...BUILT, etcd: "3.7.5" };

const GRPC = ["google.golang.org/grpc/...", "google.golang.org/protobuf/...", "golang.org/x/net/..."];

export function runc(version: string): Promise<string> {
  const module = "github.com/opencontainers/runc";
  return goBinaries("runc", {
    requires: [`${module}@v${version}`],
    binaries: { runc: module },
    tags: ["seccomp", "netgo", "osusergo"],
    cgo: true,
  });
}

export const CNI_MODULE = "github.com/containernetworking/plugins";

export const CNI_PLUGINS = {
  bridge: `${CNI_MODULE}/plugins/main/bridge`,
  "host-local": `${CNI_MODULE}/plugins/ipam/host-local`,
  loopback: `${CNI_MODULE}/plugins/main/loopback`,
  portmap: `${CNI_MODULE}/plugins/meta/portmap`,
};

export function cniPlugins(version: string): Promise<string> {
  return goBinaries("cni-plugins", { requires: [`${CNI_MODULE}@v${version}`], binaries: CNI_PLUGINS });
}

export function terraformTls(): Promise<string> {
  return condaPrefix("terraform-provider-tls", [`terraform-provider-tls=${VERSIONS.terraformTls}`]);
}

/** Pulumi's newer SDKs need it. */
export function node22(): Promise<string> {
  return condaPrefix("node-22", ["nodejs=22"]);
}

export function pulumi(): Promise<string> {
  return goBinaries("pulumi", {
    requires: [`github.com/pulumi/pulumi/pkg/v3@v${VERSIONS.pulumi}`],
    binaries: { pulumi: "github.com/pulumi/pulumi/pkg/v3/cmd/pulumi" },
    variables: { "github.com/pulumi/pulumi/sdk/v3/go/common/version.Version": `v${VERSIONS.pulumi}` },
    // Leaves out the gRPC client of Google's buckets, which is a tenth of the source.
    tags: ["disable_grpc_modules"],
    unoptimized: true,
    hot: [...GRPC, "github.com/pulumi/pulumi/sdk/...", "github.com/pulumi/pulumi/pkg/v3/resource/..."],
  });
}

export function pulumiYaml(): Promise<string> {
  const module = "github.com/pulumi/pulumi-yaml";
  return goBinaries("pulumi-yaml", {
    requires: [`${module}@v${VERSIONS.pulumiYaml}`],
    binaries: { "pulumi-language-yaml": `${module}/cmd/pulumi-language-yaml` },
  });
}

export function etcd(version: string): Promise<string> {
  const binaries = {
    etcd: "go.etcd.io/etcd/server/v3",
    etcdctl: "go.etcd.io/etcd/etcdctl/v3",
    etcdutl: "go.etcd.io/etcd/etcdutl/v3",
  };
  return goBinaries("etcd", { requires: Object.values(binaries).map((path) => `${path}@v${version}`), binaries });
}

export function containerd(version: string): Promise<string> {
  const module = "github.com/containerd/containerd/v2";
  const names = ["containerd", "containerd-shim-runc-v2", "ctr"];
  return goBinaries("containerd", {
    requires: [`${module}@v${version}`],
    binaries: Object.fromEntries(names.map((name) => [name, `${module}/cmd/${name}`])),
  });
}

export function flannel(): Promise<string> {
  const module = "github.com/flannel-io/flannel";
  return goBinaries("flannel", {
    // The version of this dependency that flannel names is no longer published.
    requires: [
      `${module}@v${BUILT.flannel}`,
      "github.com/tencentcloud/tencentcloud-sdk-go/tencentcloud/common@v1.3.235",
    ],
    binaries: { flanneld: module },
    cgo: true,
    unoptimized: true,
  });
}

export function metricsServer(version: string): Promise<string> {
  const module = "sigs.k8s.io/metrics-server";
  return goBinaries("metrics-server", {
    requires: [`${module}@v${version}`],
    binaries: { "metrics-server": `${module}/cmd/metrics-server` },
  });
}

export function policyAgent(version: string): Promise<string> {
  const module = "sigs.k8s.io/kube-network-policies";
  return goBinaries("kube-network-policies", {
    requires: [`${module}@v${version}`],
    binaries: { netpol: `${module}/cmd/kube-network-policies/standard` },
  });
}

/** CoreDNS without the cloud plugins, which take most of its build time. */
export function coreDns(version: string): Promise<string> {
  const module = "github.com/coredns/coredns";
  const plugins = "cache errors forward health hosts kubernetes loadbalance log loop metrics ready reload".split(" ");
  const imports = plugins.map((plugin) => `import _ "${module}/plugin/${plugin}"`);
  return goBinaries("coredns", {
    requires: [`${module}@v${version}`],
    binaries: { coredns: "." },
    main: ["package main", `import "${module}/coremain"`, ...imports, "func main() { coremain.Run() }"].join("\n"),
    unoptimized: true,
  });
}

/** The real provider, without the schema that only SDK generation reads. */
export function pulumiKubernetes(): Promise<string> {
  const module = "github.com/pulumi/pulumi-kubernetes";
  const serve = `provider.Serve("kubernetes", "${VERSIONS.pulumiKubernetes}", []byte("{}"), []byte("{}"))`;
  return goBinaries("pulumi-kubernetes", {
    requires: [`${module}/provider/v4@v4.0.0-20260115033456-f47bc2d6f199`, `${module}/sdk/v4@v4.29.0`],
    replaces: ["github.com/pulumi/pulumi/sdk/v3=github.com/pulumi/pulumi/sdk/v3@v3.215.0"],
    binaries: { "pulumi-resource-kubernetes": "." },
    main: ["package main", `import "${module}/provider/v4/pkg/provider"`, `func main() { ${serve} }`].join("\n"),
    unoptimized: true,
  });
}
