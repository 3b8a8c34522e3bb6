import { CONTAINERD_CONFIG as POLICY, CRI_IMAGES, CRI_RUNTIME, RUNC_RUNTIME } from "../spec/document-policies";
import type { Document } from "../spec/documents";
import { merge } from "../spec/merge";
import type { ClusterSpec, NodeSpec } from "../spec/resolve";
import { directory, file, type File, type Service } from "./file";
import {
  BIN,
  CNI_BIN,
  CNI_CONFIGS,
  CNI_TEMPLATE,
  CONTAINERD_CONFIG,
  CONTAINERD_OVERRIDE,
  REGISTRIES,
  SEARCH_PATH,
} from "../spec/paths";
import { sortedEntries, toLines, toToml } from "./serialize";
import { ALWAYS_RESTART, unitFile } from "./systemd";

/** Where other networks install their plugins: the usual place, and Container-Optimized OS's. */
export const SHARED_CNI_BINS = ["/opt/cni/bin", "/home/kubernetes/bin"];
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

function runtime(given: Document): Document {
  return (given.runtime_type ?? RUNC_RUNTIME.runtime_type) === RUNC_RUNTIME.runtime_type
    ? merge<Document>(given, RUNC_RUNTIME)
    : given;
}

function config({ artifacts, addons }: ClusterSpec, { containerd: settings }: NodeSpec): string {
  const cni = {
    bin_dirs: [...SHARED_CNI_BINS, CNI_BIN],
    conf_dir: CNI_CONFIGS,
    conf_template: addons.flannel && CNI_TEMPLATE,
  };
  const runtimes = Object.entries({ runc: {}, ...settings.runtimes }).map(([name, given]) => [name, runtime(given)]);
  const fromOptions = {
    [CRI_IMAGES]: { pinned_images: { sandbox: artifacts.images.pause } },
    [CRI_RUNTIME]: {
      containerd: { default_runtime_name: settings.defaultRuntime, runtimes: Object.fromEntries(runtimes) },
    },
  };
  return toToml(
    merge<Document>({ plugins: { [CRI_RUNTIME]: { cni } } }, settings.config, { plugins: fromOptions }, POLICY.forced),
  );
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
  const command = `${BIN}/containerd --config ${CONTAINERD_CONFIG}`;
  const unit = {
    Unit: { Description: "containerd container runtime", After: "network.target dbus.service", ...ALWAYS_RESTART.Unit },
    Service: {
      Type: "notify",
      Environment: `PATH=${SEARCH_PATH}`,
      ExecStart: command,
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
    directories: [directory(CNI_CONFIGS), directory("/var/lib/cni"), directory("/etc/containerd/conf.d")],
    files: [
      unitFile("containerd", unit),
      // An operating system that ships containerd may name its own in a drop-in, which would outrank our unit.
      file(CONTAINERD_OVERRIDE, toLines(["[Service]", "ExecStart=", `ExecStart=${command}`]), { restarts }),
      file(CONTAINERD_CONFIG, config(cluster, node), { restarts }),
      ...(cluster.addons.flannel ? [file(CNI_TEMPLATE, cniTemplate())] : []),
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
