// Each argument alone. `../checks` compares them with each other.
import { Adoption, NetworkMigration, NodeState, Role } from "../../args";
import { endpoint, nodeAddress } from "../addresses";
import type { Keyrings } from "../resolve/keyrings";
import type { WithSecrets } from "../secrets/paths";
import { kubernetesVersion, rulesMinorOf } from "../upstream/versions";
import { artifactsSchema, kubernetesBinary } from "./artifacts";
import {
  boolean,
  isMap,
  line,
  map,
  matching,
  object,
  oneOf,
  type Parsed,
  type Parser,
  Place,
  plain,
  refine,
  required,
  text,
} from "./combinators";
import { containerdSchema } from "./containerd";
import { controlPlaneFields, extraSans } from "./control-plane";
import { valueAt } from "./documents";
import { hostSchema } from "./host";
import { kubeletSchema } from "./kubelet";
import { manifestsSchema, objectNames } from "./manifests";
import { annotations, labels, resourceName, taints } from "./metadata";
import { networkSchema, serviceFields, virtualIpSchema } from "./network";
import { credentialsSchema, encryptionKeyring } from "./pki";
import { podPatch } from "./pod";
import { rolloutSchema } from "./rollout";
import { skipChecks } from "./skip-checks";
import { nodeSshSchema, sharedSshSchema } from "./ssh";

const MAX_NODES = 2000;
export const DEFAULT_POOL = "default";

// The node's name goes in its kubelet's serving certificate, which must not pass for the API server's.
const nodeName = refine(resourceName, (value, place) =>
  /^(localhost|kubernetes|kubernetes\.default(\..*)?)$/.test(value)
    ? place.refuse("is a name of the API server; use another")
    : value,
);

function nodes<T>(node: Parser<T>): Parser<Record<string, T>> {
  const byName = map(nodeName, plain(required(node, "give its role and address")));
  const limited: typeof byName = (value, place) =>
    isMap(value) && Object.keys(value).length > MAX_NODES
      ? place.refuse(`holds more than the limit of ${MAX_NODES} nodes; split the cluster`)
      : byName(value, place);
  return plain(required(limited, "list the hosts, by node name"));
}

function pools<T>(pool: Parser<T>): Parser<Record<string, T>> {
  return plain(
    map(
      resourceName,
      plain((value, place) => pool(value ?? {}, place)),
    ),
  );
}

const identity = {
  role: plain(required(oneOf(Object.values(Role)), "give control-plane or worker")),
  address: required(nodeAddress, "give the host's IP address"),
  secondaryAddress: nodeAddress,
  state: plain(oneOf(Object.values(NodeState))),
};

const perHost = { ssh: sharedSshSchema, host: hostSchema, kubelet: kubeletSchema, containerd: containerdSchema };

const perNode = { ...perHost, labels, annotations, taints };

const pool = object({ ...perNode, kubernetesVersion, kubeletBinary: kubernetesBinary, rollout: rolloutSchema });

const naming = { clusterName: matching(/^\P{Cc}+$/u, "one line of text"), endpoint };

const optionalId = refine(line, (id) => id.trim() || undefined);

const node = object({
  ...identity,
  ...perNode,
  ssh: nodeSshSchema,
  pool: plain(text),
  providerId: optionalId,
  instanceId: optionalId,
});

const clusterFields = {
  ...naming,
  ...perHost,
  ...controlPlaneFields,
  kubernetesVersion: required(kubernetesVersion, "give one such as 1.34.3"),
  nodes: nodes(node),
  pools: pools(pool),
  scheduleOnControlPlanes: boolean,
  externalCloudProvider: boolean,
  network: networkSchema,
  networkMigration: plain(oneOf(Object.values(NetworkMigration))),
  adoption: plain(oneOf(Object.values(Adoption))),
  metricsServer: object({ enabled: boolean, podPatch: podPatch("kubestrap-metrics-server") }),
  metrics: object({ enabled: boolean }),
  virtualIp: virtualIpSchema,
  manifests: manifestsSchema,
  deleteWithData: objectNames,
  artifacts: artifactsSchema,
  rollout: rolloutSchema,
  pki: credentialsSchema,
  repair: text,
  retainHosts: plain(boolean),
  skipChecks,
};

export interface NodePoolInput {
  owner: string;
  isSelfJoining: boolean;
  /** The cluster's. */
  keyrings?: Partial<Keyrings>;
  addressRanges?: string[];
  tokenValidityDays?: number;
}

/** Tidied arguments, without defaults. Whatever is still pending is absent. */
export type ClusterInput = { [K in keyof typeof clusterFields]?: Parsed<(typeof clusterFields)[K]> } & {
  nodePool?: NodePoolInput;
} & WithSecrets;

/** The place under the rules of this pool's or cluster's own version, if it has one. */
export function underVersionOf(settings: unknown, place: Place): Place {
  const typed = valueAt(settings, "kubernetesVersion") ?? undefined;
  const version = kubernetesVersion(typed, new Place());
  return typed === undefined ? place : place.under(version && rulesMinorOf(version));
}

export const clusterSchema: Parser<ClusterInput> = (args, root) => {
  const poolOfNode = (value: unknown): unknown =>
    valueAt(args, "pools", text(valueAt(value, "pool"), new Place()) ?? DEFAULT_POOL);
  return object({
    ...clusterFields,
    nodes: nodes((value, place) => node(value, underVersionOf(poolOfNode(value), place))),
    pools: pools((value, place) => pool(value, underVersionOf(value, place))),
  })(args, root);
};

export const pkiSchema = object({
  ...naming,
  extraSans,
  nodes: nodes(object(identity)),
  network: object(serviceFields),
  pki: credentialsSchema,
  encryption: object({ keyring: encryptionKeyring }),
});

export type PkiInput = Parsed<typeof pkiSchema>;
export type NodeInput = NonNullable<ClusterInput["nodes"]>[string];
