import {
  BIN,
  BORROWED_TOOLS,
  CNI_BIN,
  CNI_CONFIGS,
  CNI_TEMPLATE,
  CONTAINERD_CONFIG,
  CONTAINERD_ENVIRONMENT,
  CONTAINERD_OVERRIDE,
  SEARCH_PATH,
} from "../../spec/host-paths";
import { type Document, valueAt } from "../../spec/parse/documents";
import type { ClusterSpec } from "../../spec/resolve/cluster";
import { including, merge } from "../../spec/resolve/merge";
import type { NodeSpec } from "../../spec/resolve/node";
import {
  CONTAINERD_CONFIG as POLICY,
  CRI_IMAGES,
  CRI_RUNTIME,
  RUNC_RUNTIME,
} from "../../spec/upstream/document-policies";
import { ANYTHING, changing, type Feeds } from "../feeds";
import { toLines, toToml } from "../format/serialize";
import { ALWAYS_RESTART, unitFile } from "../format/systemd";
import { directory, file, type Service } from "../service";
import { egressFiles } from "./egress";
import { borrowedNft, CNI_PLUGINS, podNetworkFiles, SHARED_CNI_BINS } from "./pod-network";
import { registryFiles } from "./registries";

export const CONTAINERD_FEEDS: Feeds = {
  "containerd config|runtimes|defaultRuntime": changing(CONTAINERD_CONFIG),
  "containerd managed|registries": ANYTHING,
  "host proxy|trustedCas": ANYTHING,
  "network mtu": changing(CNI_TEMPLATE),
  "network flannel config": changing(CNI_TEMPLATE),
};

const CTR = { path: `${BIN}/ctr`, download: "containerd", member: "ctr", restarts: [] };

function runtime(given: Document): Document {
  return (given.runtime_type ?? RUNC_RUNTIME.runtime_type) === RUNC_RUNTIME.runtime_type
    ? merge<Document>(given, RUNC_RUNTIME)
    : given;
}

function config({ artifacts, addons }: ClusterSpec, { containerd: settings }: NodeSpec): string {
  const cni = { conf_dir: CNI_CONFIGS, conf_template: addons.flannel && CNI_TEMPLATE };
  const given = valueAt(settings.config, "plugins", CRI_RUNTIME, "cni", "bin_dirs") as string[] | undefined;
  // Under flannel ours come first, or another tool's leftovers would run in their place.
  const bin_dirs = addons.flannel
    ? including([CNI_BIN], given ?? SHARED_CNI_BINS)
    : (given ?? [...SHARED_CNI_BINS, CNI_BIN]);
  const runtimes = Object.entries({ runc: {}, ...settings.runtimes }).map(([name, given]) => [name, runtime(given)]);
  const fromOptions = {
    [CRI_IMAGES]: { pinned_images: { sandbox: artifacts.images.pause } },
    [CRI_RUNTIME]: {
      cni: { bin_dirs },
      containerd: { default_runtime_name: settings.defaultRuntime, runtimes: Object.fromEntries(runtimes) },
    },
  };
  return toToml(
    merge<Document>({ plugins: { [CRI_RUNTIME]: { cni } } }, settings.config, { plugins: fromOptions }, POLICY.forced),
  );
}

/** The host's own is only watched. flannel needs plugins where that looks for them. */
function unmanaged(cluster: ClusterSpec, node: NodeSpec): Service {
  const plugins = CNI_PLUGINS.map((member) => ({
    path: `${SHARED_CNI_BINS[0]}/${member}`,
    download: "cniPlugins",
    member,
    restarts: [],
  }));
  return {
    name: "containerd",
    kind: "check",
    probe: ["containerd"],
    directories: [directory(CNI_CONFIGS), directory("/var/lib/cni")],
    files: [...podNetworkFiles(cluster), ...registryFiles(node.containerd.registries)],
    links: [CTR, ...(cluster.addons.flannel ? plugins : [])],
  };
}

export function containerd(cluster: ClusterSpec, node: NodeSpec): Service {
  if (node.containerd.managed === false) return unmanaged(cluster, node);
  const restarts = ["containerd"];
  const egress = egressFiles(cluster, node);
  const command = `${BIN}/containerd --config ${CONTAINERD_CONFIG}`;
  const unit = {
    Unit: { Description: "containerd container runtime", After: "network.target dbus.service", ...ALWAYS_RESTART.Unit },
    Service: {
      Type: "notify",
      Environment: `PATH=${SEARCH_PATH}:${BORROWED_TOOLS}`,
      EnvironmentFile: egress.length > 0 ? [CONTAINERD_ENVIRONMENT] : [],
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
      ...podNetworkFiles(cluster),
      ...borrowedNft(cluster),
      ...egress,
      ...registryFiles(node.containerd.registries),
    ],
    links: [
      { path: `${BIN}/containerd`, download: "containerd", member: "containerd", restarts },
      {
        path: `${BIN}/containerd-shim-runc-v2`,
        download: "containerd",
        member: "containerd-shim-runc-v2",
        restarts: [],
      },
      CTR,
      { path: `${BIN}/runc`, download: "runc", member: "runc", restarts: [] },
      { path: CNI_BIN, download: "cniPlugins", member: "", restarts: [] },
    ],
  };
}
