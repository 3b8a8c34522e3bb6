// Each argument alone. `../checks` compares them with each other.
import { endpoint, nodeAddress, secondaryAddress } from "../addresses";
import { Role } from "../args";
import {
  boolean,
  integer,
  isMap,
  line,
  map,
  matching,
  object,
  oneOf,
  type Parsed,
  type Parser,
  plain,
  refine,
  required,
  text,
} from "../parser";
import { kubernetesVersion } from "../versions";
import { artifactsSchema } from "./artifacts";
import { containerdSchema } from "./containerd";
import { controlPlaneFields, extraSans } from "./control-plane";
import { hostSchema } from "./host";
import { kubeletSchema } from "./kubelet";
import { manifestsSchema } from "./manifests";
import { annotations, labels, resourceName, taints } from "./metadata";
import { networkSchema, serviceFields } from "./network";
import { nodeSshSchema, sharedSshSchema } from "./ssh";

export const MAX_NODES = 2000;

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

const identity = {
  role: plain(required(oneOf(Object.values(Role)), "give control-plane or worker")),
  address: required(nodeAddress, "give the host's IPv4 address"),
  secondaryAddress,
};

const perHost = { ssh: sharedSshSchema, host: hostSchema, kubelet: kubeletSchema, containerd: containerdSchema };

const pool = { ...perHost, labels, annotations, taints };

const naming = { clusterName: matching(/^\P{Cc}+$/u, "one line of text"), endpoint };

export const clusterSchema = object({
  ...naming,
  ...perHost,
  ...controlPlaneFields,
  kubernetesVersion: required(kubernetesVersion, "give one such as 1.34.3"),
  nodes: nodes(
    object({
      ...identity,
      ...pool,
      ssh: nodeSshSchema,
      pool: plain(text),
      providerId: refine(line, (id) => id.trim() || undefined),
    }),
  ),
  pools: plain(
    map(
      resourceName,
      plain((value, place) => object(pool)(value ?? {}, place)),
    ),
  ),
  scheduleOnControlPlanes: boolean,
  externalCloudProvider: boolean,
  network: networkSchema,
  manifests: manifestsSchema,
  artifacts: artifactsSchema,
  rollout: object({ timeoutSeconds: integer(5, 86400) }),
  repair: text,
});

export const pkiSchema = object({
  ...naming,
  extraSans,
  nodes: nodes(object(identity)),
  network: object(serviceFields),
});

/** Tidied arguments, without defaults. Whatever is still pending is absent. */
export type ClusterInput = Parsed<typeof clusterSchema>;
export type PkiInput = Parsed<typeof pkiSchema>;
export type NodeInput = NonNullable<ClusterInput["nodes"]>[string];
