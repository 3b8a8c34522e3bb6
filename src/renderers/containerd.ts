import { merge } from "../spec/documents";
import type { ClusterSpec, NodeSpec } from "../spec/resolve";
import { directory, file, type File, type Service } from "./file";
import { BIN, CNI_BIN, CNI_CONFIGS, CONTAINERD_CONFIG, REGISTRIES, SEARCH_PATH } from "./paths";
import { sortedEntries, toToml } from "./serialize";
import { ALWAYS_RESTART, unitFile } from "./systemd";

const CNI_TEMPLATE = "/etc/containerd/cni.template";
export const CNI_NETWORK = "kubestrap";
export const CNI_BRIDGE = "cni0";

/** containerd fills in the node's pod range, which spares flannel a CNI binary of its own. */
function cniTemplate(): string {
  const bridge = {
    type: "bridge",
    bridge: CNI_BRIDGE,
    isDefaultGateway: true,
    hairpinMode: true,
    // Ethernet's 1500, less VXLAN's header.
    mtu: 1450,
    ipam: { type: "host-local", ranges: [[{ subnet: "{{.PodCIDR}}" }]] },
  };
  const plugins = [bridge, { type: "portmap", capabilities: { portMappings: true } }];
  return `${JSON.stringify({ cniVersion: "1.0.0", name: CNI_NETWORK, plugins }, null, 2)}\n`;
}

function config(cluster: ClusterSpec, node: NodeSpec): string {
  const defaults = {
    version: 3,
    imports: ["/etc/containerd/conf.d/*.toml"],
    // Otherwise a bad setting leaves containerd running, but of no use to the kubelet.
    required_plugins: ["io.containerd.grpc.v1.cri"],
    plugins: {
      "io.containerd.cri.v1.images": {
        pinned_images: { sandbox: cluster.artifacts.images.pause },
        registry: { config_path: REGISTRIES },
      },
      "io.containerd.cri.v1.runtime": {
        cni: { bin_dirs: ["/opt/cni/bin", CNI_BIN], conf_dir: CNI_CONFIGS, conf_template: CNI_TEMPLATE },
        containerd: { runtimes: { runc: { runtime_type: "io.containerd.runc.v2", options: { SystemdCgroup: true } } } },
      },
    },
  };
  return toToml(merge<object>(defaults, node.containerd.config));
}

function insecureRegistry(registry: string): File {
  const capabilities = ["pull", "resolve"];
  const hosts = {
    server: `http://${registry}`,
    capabilities,
    host: { [`https://${registry}`]: { capabilities, skip_verify: true } },
  };
  return file(`${REGISTRIES}/${registry}/hosts.toml`, toToml(hosts));
}

export function containerd(cluster: ClusterSpec, node: NodeSpec): Service {
  const restarts = ["containerd"];
  const unit = {
    Unit: { Description: "containerd container runtime", After: "network.target dbus.service", ...ALWAYS_RESTART.Unit },
    Service: {
      Type: "notify",
      Environment: `PATH=${SEARCH_PATH}`,
      ExecStart: `${BIN}/containerd --config ${CONTAINERD_CONFIG}`,
      ...ALWAYS_RESTART.Service,
      Delegate: "yes",
      // Pods outlive a restart.
      KillMode: "process",
      LimitCORE: "infinity",
      LimitNOFILE: 524288,
      LimitNPROC: "infinity",
      OOMScoreAdjust: -999,
      TasksMax: "infinity",
    },
  };
  const registries = sortedEntries(node.containerd.registries ?? {}).filter(([, { insecure }]) => insecure);
  return {
    name: "containerd",
    kind: "unit",
    probe: ["containerd"],
    images: [cluster.artifacts.images.pause],
    directories: [directory(CNI_CONFIGS), directory("/etc/containerd/conf.d")],
    files: [
      unitFile("containerd", unit),
      file(CONTAINERD_CONFIG, config(cluster, node), { restarts }),
      file(CNI_TEMPLATE, cniTemplate()),
      ...registries.map(([registry]) => insecureRegistry(registry)),
    ],
    links: [
      { path: `${BIN}/containerd`, download: "containerd", member: "containerd", restarts },
      {
        path: `${BIN}/containerd-shim-runc-v2`,
        download: "containerd",
        member: "containerd-shim-runc-v2",
        restarts: [],
      },
      { path: `${BIN}/ctr`, download: "containerd", member: "ctr", restarts: [] },
      { path: `${BIN}/runc`, download: "runc", member: "runc", restarts: [] },
      { path: CNI_BIN, download: "cniPlugins", member: "", restarts: [] },
    ],
  };
}
