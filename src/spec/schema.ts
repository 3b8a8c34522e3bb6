// Each argument alone. `validate.ts` checks them against each other.
import { DNS_NAME, dnsName, endpoint, nodeAddress, ranges } from "./addresses";
import { Role } from "./args";
import { artifactsSchema, registryHost } from "./artifacts-schema";
import { document } from "./documents";
import { flags } from "./flags";
import { annotations, labels, taints } from "./metadata-schema";
import {
  boolean,
  integer,
  isMap,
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
} from "./parser";
import {
  AUDIT_POLICY,
  CONTAINERD_CONFIG,
  KUBE_PROXY_CONFIG,
  KUBELET_CONFIG,
  KUBELET_FLAGS,
  SCHEDULER_CONFIG,
} from "./policies";
import { nodeSshSchema, sharedSshSchema } from "./ssh-schema";
import { kubernetesVersion } from "./versions";

export const MAX_NODES = 2000;

// A name is also the value of the hostname label, hence 63 characters.
const name = matching(
  new RegExp(`^(?=.{1,63}$)${DNS_NAME}$`),
  "a name of up to 63 lowercase letters, digits, dashes and dots, with a letter or digit at each end",
  text,
);

// The node's name goes in its kubelet's serving certificate, which must not pass for the API server's.
const nodeName = refine(name, (value, place) =>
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
};

const perHost = {
  ssh: sharedSshSchema,
  kubelet: object({ config: document(KUBELET_CONFIG), flags: flags(KUBELET_FLAGS) }),
  containerd: object({
    config: document(CONTAINERD_CONFIG),
    registries: map(registryHost, object({ insecure: boolean })),
  }),
};

const pool = { ...perHost, labels, annotations, taints };

const naming = { clusterName: matching(/^\P{Cc}+$/u, "one line of text"), endpoint };

// The limits are the API server's.
const services = { serviceCidrs: ranges(12, 28), dnsDomain: dnsName };

export const clusterSchema = object({
  ...naming,
  ...perHost,
  kubernetesVersion: required(kubernetesVersion, "give one such as 1.34.3"),
  nodes: nodes(object({ ...identity, ...pool, ssh: nodeSshSchema, pool: plain(text) })),
  pools: plain(
    map(
      name,
      plain((value, place) => object(pool)(value ?? {}, place)),
    ),
  ),
  scheduleOnControlPlanes: boolean,
  apiServer: object({ auditPolicy: document(AUDIT_POLICY) }),
  scheduler: object({ config: document(SCHEDULER_CONFIG) }),
  // The controller-manager hands out at most 2^16 node ranges.
  network: object({ ...services, podCidrs: ranges(8, 24), kubeProxy: object({ config: document(KUBE_PROXY_CONFIG) }) }),
  artifacts: artifactsSchema,
  rollout: object({ timeoutSeconds: integer(5, 86400) }),
  repair: text,
});

export const pkiSchema = object({ ...naming, nodes: nodes(object(identity)), network: object(services) });

/** Tidied arguments, without defaults. Whatever is still pending is absent. */
export type ClusterInput = Parsed<typeof clusterSchema>;
export type PkiInput = Parsed<typeof pkiSchema>;
