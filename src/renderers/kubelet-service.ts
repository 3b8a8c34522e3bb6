import { Role } from "../spec/args";
import type { ClusterSpec, NodeSpec } from "../spec/resolve";
import { credential, directory, file, type File, keyPair, type Service } from "./file";
import { localKubeconfig } from "./kubeconfig";
import { KUBELET_HEALTH_PORT, kubeletConfig } from "./kubelet-config";
import { OWNER } from "./objects/object";
import * as paths from "./paths";
import { type FlagValues, toYaml } from "./serialize";
import { ALWAYS_RESTART, flagsFile, unitFile } from "./systemd";

const CONFIG = `${paths.KUBELET_DATA}/config.yaml`;
const FLAGS = `${paths.KUBELET_FILES}/flags.env`;
const REGISTRATION_FLAGS = `${paths.KUBELET_FILES}/registration.env`;
const BOOTSTRAP_KUBECONFIG = `${paths.KUBERNETES}/bootstrap-kubelet.conf`;

const restarts = ["kubelet"];

function flags({ name, role, address, kubelet }: NodeSpec): FlagValues {
  return {
    ...kubelet.flags,
    config: CONFIG,
    kubeconfig: paths.KUBELET_KUBECONFIG,
    "bootstrap-kubeconfig": role === Role.Worker ? BOOTSTRAP_KUBECONFIG : undefined,
    "hostname-override": name,
    "node-ip": address,
  };
}

/** These count only when the Node is first made, so a change restarts nothing. The roster takes over from there. */
function registrationFlags({ taints }: NodeSpec): FlagValues {
  return { "node-labels": `${OWNER.label}=${OWNER.value}`, "register-with-taints": taints.join(",") || undefined };
}

/** A worker trades a token for its certificate. A control plane is given its first, as the API may not exist yet. */
function clientFiles({ role }: NodeSpec): File[] {
  if (role === Role.Worker) {
    const render = (token: string): string => localKubeconfig(paths.CA_BUNDLE, { token });
    return [file(BOOTSTRAP_KUBECONFIG, { needs: ["bootstrap-token"], shownAs: "secret", render })];
  }
  const user = { "client-certificate": paths.KUBELET_CERTIFICATE, "client-key": paths.KUBELET_CERTIFICATE };
  return [
    file(paths.KUBELET_KUBECONFIG, localKubeconfig(paths.CA_BUNDLE, user), { restarts }),
    ...keyPair(`${paths.KUBELET_FILES}/client`, "kubelet-client"),
  ];
}

export function kubelet(cluster: ClusterSpec, node: NodeSpec): Service {
  const unit = {
    Unit: {
      Description: "kubelet, the Kubernetes node agent",
      Wants: "network-online.target containerd.service",
      After: "network-online.target containerd.service",
      RequiresMountsFor: `${paths.KUBELET_DATA} /var/log`,
      ...ALWAYS_RESTART.Unit,
    },
    Service: {
      Environment: `PATH=${paths.SEARCH_PATH}`,
      EnvironmentFile: [FLAGS, REGISTRATION_FLAGS],
      ExecStart: `${paths.BIN}/kubelet $FLAGS $REGISTRATION_FLAGS`,
      ...ALWAYS_RESTART.Service,
      // Helpers that serve mounted volumes outlive a restart.
      KillMode: "process",
    },
  };
  return {
    name: "kubelet",
    kind: "unit",
    probe: ["http", `http://127.0.0.1:${KUBELET_HEALTH_PORT}/healthz`],
    ports: [KUBELET_HEALTH_PORT, 10250],
    directories: [directory(paths.KUBELET_FILES, 0o700), directory(paths.MANIFESTS)],
    files: [
      unitFile("kubelet", unit),
      file(CONFIG, toYaml(kubeletConfig(cluster, node)), { restarts }),
      file(FLAGS, flagsFile("FLAGS", flags(node)), { restarts }),
      file(REGISTRATION_FLAGS, flagsFile("REGISTRATION_FLAGS", registrationFlags(node))),
      file(paths.CA_BUNDLE, credential("kubernetes-ca.bundle", "certificate"), { mode: 0o400, restarts }),
      // The kubelet reloads this pair only for clients that send a server name, and the API server dials its address.
      ...keyPair(`${paths.KUBELET_FILES}/server`, "kubelet-server").map((part) => ({ ...part, restarts })),
      ...clientFiles(node),
    ],
    links: [{ path: `${paths.BIN}/kubelet`, download: "kubelet", member: "kubelet", restarts }],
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
