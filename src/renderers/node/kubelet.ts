import { Role, Swap } from "../../args";
import * as paths from "../../spec/host-paths";
import { GATES } from "../../spec/parse/flags";
import type { ClusterSpec } from "../../spec/resolve/cluster";
import { unlessInitial } from "../../spec/resolve/keyrings";
import type { NodeSpec } from "../../spec/resolve/node";
import { KUBELET_HEALTH_PORT, KUBELET_PORT } from "../../spec/upstream/document-policies";
import { KUBELET_FLAGS } from "../../spec/upstream/flag-policies";
import { kubeletTakesCloudConfig } from "../../spec/upstream/versions";
import { ANYTHING, changing, type Feeds } from "../feeds";
import { type FlagValues, toFlags, withUsersFlags } from "../format/flags";
import { localKubeconfig } from "../format/kubeconfig";
import { sortedEntries, toYaml } from "../format/serialize";
import { ALWAYS_RESTART, environmentFile, unitFile, unitText, wordsFile } from "../format/systemd";
import { OWNER } from "../objects/object";
import {
  confidential,
  credential,
  directory,
  file,
  type File,
  keyPair,
  type Placement,
  type Service,
} from "../service";
import { kubeletConfig } from "./kubelet-config";
import { CONTAINER_FLAGS, CONTAINER_VARIABLES, kubeletContainerFiles } from "./kubelet-container";
import { logFilterFiles, logFilterPrefix } from "./kubelet-log";
import { MANAGER_SETTING_NAMES, managerSettings } from "./kubelet-managers";
import { RESERVATION_SETTING_NAMES, reservationSetting } from "./kubelet-reservation";

const FLAGS = `${paths.KUBELET_FILES}/flags.env`;
const REGISTRATION_FLAGS = `${paths.KUBELET_FILES}/registration.env`;
const ENVIRONMENT = `${paths.KUBELET_FILES}/environment.env`;

/** A reservation changes the environment too. So does a setting of the CPU or memory manager, which drains the node. */
function ofSetting(...changes: string[]): Feeds[string] {
  return ([name]) => {
    const mayDrain = name === undefined || MANAGER_SETTING_NAMES.includes(name);
    return {
      changes: mayDrain || RESERVATION_SETTING_NAMES.includes(name) ? [...changes, ENVIRONMENT] : changes,
      mayDrain,
    };
  };
}

export function kubeletFeeds({ isControlPlane, isSelfJoining }: Placement): Feeds {
  return {
    "address|secondaryAddress": changing(FLAGS),
    providerId: changing(paths.KUBELET_CONFIG),
    taints: changing(REGISTRATION_FLAGS),
    ...(isControlPlane && { scheduleOnControlPlanes: changing(REGISTRATION_FLAGS) }),
    ...(isSelfJoining && { "labels|annotations": changing(REGISTRATION_FLAGS) }),
    "kubelet config": ofSetting(paths.KUBELET_CONFIG, paths.KUBELET_LOG_FILTER),
    "kubelet flags": ofSetting(FLAGS),
    [`kubelet flags ${GATES}`]: changing(paths.KUBELET_CONFIG),
    "kubelet env": changing(ENVIRONMENT, CONTAINER_VARIABLES),
    "kubelet cloudConfig": () => ({ changes: [FLAGS], makes: paths.CLOUD_CONFIG }),
    "kubelet extraMounts": changing(CONTAINER_FLAGS),
    "containerd config root": changing(CONTAINER_FLAGS),
    "kubelet image": ANYTHING,
    "host binaries|swap": ANYTHING,
  };
}

/** An answer any sooner says little, as the kubelet may yet exit on a bad setting. */
const INITIAL_DELAY_MILLISECONDS = "1000";

const restarts = ["kubelet"];

function flags({ minor, externalCloudProvider }: ClusterSpec, node: NodeSpec): FlagValues {
  const ours = {
    config: paths.KUBELET_CONFIG,
    kubeconfig: paths.KUBELET_KUBECONFIG,
    "bootstrap-kubeconfig": node.role === Role.Worker ? paths.BOOTSTRAP_KUBECONFIG : undefined,
    "cloud-config":
      node.kubelet.cloudConfig !== undefined && kubeletTakesCloudConfig(minor) ? paths.CLOUD_CONFIG : undefined,
    "cloud-provider": externalCloudProvider ? "external" : undefined,
    "hostname-override": node.name,
    "node-ip": [node.address, ...(node.secondaryAddress ? [node.secondaryAddress] : [])].join(","),
  };
  return withUsersFlags(ours, node.kubelet.flags, KUBELET_FLAGS);
}

/** These count only when the Node is first made, so a change restarts nothing. The roster takes over from there. */
function registrationFlags({ taints, pool, ownMetadata }: NodeSpec): FlagValues {
  const labels = sortedEntries({ ...ownMetadata?.labels, [OWNER.label]: pool.owner ?? OWNER.value });
  return {
    "node-labels": labels.map((label) => label.join("=")).join(),
    "register-with-taints": taints.join(",") || undefined,
  };
}

/** A worker trades a token for its certificate. A control plane is given its first, as the API may not exist yet. */
function clientFiles({ role }: NodeSpec): File[] {
  if (role === Role.Worker) {
    const render = (token: string): string => localKubeconfig(paths.CA_BUNDLE, { token });
    return [file(paths.BOOTSTRAP_KUBECONFIG, { needs: ["bootstrap-token"], shownAs: "secret", render })];
  }
  const user = { "client-certificate": paths.KUBELET_CERTIFICATE, "client-key": paths.KUBELET_CERTIFICATE };
  return [
    file(paths.KUBELET_KUBECONFIG, localKubeconfig(paths.CA_BUNDLE, user), { restarts }),
    ...keyPair(`${paths.KUBELET_FILES}/client`, "kubelet-client"),
  ];
}

/** The kubelet reloads this pair only for clients that send a server name, and the API server dials its address. */
function servingFiles({ pool }: NodeSpec): File[] {
  const pair = keyPair(`${paths.KUBELET_FILES}/server`, "kubelet-server");
  return pool.isSelfJoining ? [] : pair.map((part) => ({ ...part, restarts }));
}

/** A kubelet that starts fetches new tokens for its pods. Otherwise they would keep the old key's for up to a day. */
function tokenSigner({ keyrings }: ClusterSpec): File[] {
  const key = unlessInitial([keyrings["service-account"].active]);
  return key ? [file(`${paths.KUBELET_FILES}/token-signer`, `${key}\n`, { restarts })] : [];
}

/** At each start, as swap has too many ways of coming back at boot to undo them all. */
function swapOff({ host }: NodeSpec): File[] {
  const dropIn = {
    Unit: { After: "swap.target dphys-swapfile.service zramswap.service" },
    Service: { ExecStartPre: "swapoff --all", TimeoutStartSec: "10min" },
  };
  return host.swap === Swap.Disable ? [file(paths.SWAP_OFF, unitText(dropIn), { restarts })] : [];
}

function unit(node: NodeSpec): File {
  const { role, kubelet } = node;
  const needed = [
    paths.KUBELET_CONFIG,
    paths.CA_BUNDLE,
    role === Role.Worker ? paths.BOOTSTRAP_KUBECONFIG : paths.KUBELET_KUBECONFIG,
  ];
  const program = kubelet.image ? "ctr $CONTAINER_FLAGS" : "kubelet";
  return unitFile("kubelet", {
    Unit: {
      Description: "kubelet, the Kubernetes node agent",
      Wants: "network-online.target containerd.service",
      After: "network-online.target containerd.service",
      RequiresMountsFor: `${paths.KUBELET_DATA} /var/log`,
      ...ALWAYS_RESTART.Unit,
    },
    Service: {
      Environment: `PATH=${paths.SEARCH_PATH}`,
      EnvironmentFile: [
        ENVIRONMENT,
        FLAGS,
        REGISTRATION_FLAGS,
        `-${paths.RESERVATION}`,
        ...(kubelet.image ? [CONTAINER_FLAGS] : []),
      ],
      // Not `Condition…=`, which systemd would never look at again.
      ExecStartPre: `/bin/bash ${paths.STATE}/program prepare_kubelet ${needed.join(" ")}`,
      ExecStart: `${logFilterPrefix(node)}${paths.BIN}/${program} $FLAGS $REGISTRATION_FLAGS $RESERVATION_FLAGS`,
      ...ALWAYS_RESTART.Service,
      // Helpers that serve mounted volumes outlive a restart.
      KillMode: "process",
    },
  });
}

export function kubelet(cluster: ClusterSpec, node: NodeSpec): Service {
  const { image, env, cloudConfig } = node.kubelet;
  return {
    name: "kubelet",
    kind: "unit",
    probe: ["after", INITIAL_DELAY_MILLISECONDS, "http", `http://127.0.0.1:${KUBELET_HEALTH_PORT}/healthz`],
    runsIn: image && "containerd",
    ports: [KUBELET_HEALTH_PORT, KUBELET_PORT],
    directories: [directory(paths.KUBELET_FILES, 0o700), directory(paths.MANIFESTS)],
    files: [
      unit(node),
      file(paths.KUBELET_CONFIG, toYaml(kubeletConfig(cluster, node)), { restarts }),
      file(FLAGS, wordsFile("FLAGS", toFlags(flags(cluster, node))), { restarts }),
      file(REGISTRATION_FLAGS, wordsFile("REGISTRATION_FLAGS", toFlags(registrationFlags(node)))),
      file(
        ENVIRONMENT,
        environmentFile({ ...(!image && env), ...managerSettings(node), ...reservationSetting(node) }),
        { restarts },
      ),
      file(paths.CA_BUNDLE, credential("kubernetes-ca.bundle", "certificate"), { mode: 0o400, restarts }),
      ...servingFiles(node),
      ...clientFiles(node),
      ...tokenSigner(cluster),
      ...swapOff(node),
      ...logFilterFiles(node),
      ...(cloudConfig === undefined
        ? []
        : [file(paths.CLOUD_CONFIG, confidential(cloudConfig), { mode: 0o400, restarts })]),
      ...(image ? kubeletContainerFiles(node) : []),
    ],
    links: image ? [] : [{ path: `${paths.BIN}/kubelet`, download: "kubelet", member: "kubelet", restarts }],
  };
}

/** Passes once the kubelet has a certificate of its own, and with it finds its Node. */
export function registration({ name }: NodeSpec): Service {
  const credentials = ["--cacert", paths.CA_BUNDLE, "--cert", paths.KUBELET_CERTIFICATE];
  return {
    name: "registration",
    kind: "check",
    logs: "kubelet",
    probe: ["http", ...credentials, `${paths.LOCAL_API}/api/v1/nodes/${name}`],
  };
}
