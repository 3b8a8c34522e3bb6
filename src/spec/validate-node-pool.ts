// A NodePool is validated and rendered as a cluster that has one pool, and no control plane of its own.
import { Role } from "../args";
import { range } from "./addresses";
import type { ArgumentPath } from "./argument-patterns";
import { checkClusterDns } from "./checks/cluster-dns";
import { checkContainerd } from "./checks/containerd";
import { checkHosts } from "./checks/host";
import { checkFamilies, checkRanges, checkRepeats } from "./checks/network";
import { checkAddressRanges, checkAgainstApi, checkOwnLabels } from "./checks/node-pool";
import { checkAddresses, checkHostsDiffer, checkPoolSizes, checkWorkers } from "./checks/nodes";
import { checkPoolVersions } from "./checks/pool-versions";
import { checkSecrets, pathsOf } from "./checks/secrets";
import { type ClusterInput, clusterSchema, underVersionOf } from "./parse/cluster";
import {
  integer,
  isMap,
  list,
  matching,
  PENDING,
  Place,
  plain,
  type Problem,
  required,
  text,
} from "./parse/combinators";
import { INHERITED, type PoolAccess, poolAccess } from "./parse/pool-access";
import { secretLeaves } from "./secrets/leaves";
import { conclude, type Validated } from "./validate";

/** Stand for what only a host that boots from user data can know. */
export const OWN = {
  name: "kubestrap-own-name",
  address: "kubestrap-own-address",
  secondaryAddress: "kubestrap-own-second-address",
};

const poolName = plain(
  matching(
    /^[a-z0-9]([a-z0-9-]{0,38}[a-z0-9])?$/,
    "up to 40 lowercase letters, digits and dashes; set it if the component's name is not",
    text,
  ),
);

/** The pool's key in `pools`, and the owner of its Nodes. */
function ownerOf(name: unknown): string {
  return `pool.${poolName(name, new Place()) ?? "unnamed"}`;
}

/** `inherited` holds the cluster's arguments. What is no plain map is passed on, for validation to refuse. */
export function asCluster(
  args: Record<string, unknown>,
  inherited: object,
  isPlain: (value: unknown) => boolean,
): object {
  const {
    cluster,
    name,
    nodes = {},
    addressRanges,
    tokenValidityDays,
    repair,
    retainHosts,
    skipChecks,
    ...pool
  } = args;
  const owner = ownerOf(name);
  const worker = ([key, node]: [string, unknown]): unknown[] => [
    key,
    isMap(node) && isPlain(node) ? { role: Role.Worker, pool: owner, ...node } : node,
  ];
  return {
    ...inherited,
    ...{ repair, retainHosts, skipChecks, pools: { [owner]: pool } },
    nodes: isMap(nodes) && isPlain(nodes) ? Object.fromEntries(Object.entries(nodes).map(worker)) : nodes,
    nodePool: { cluster, name, addressRanges, tokenValidityDays, hasNodes: args.nodes !== undefined },
  };
}

/** From the paths in `asCluster`'s result to those that the user wrote. */
function relocated({ propertyPath, reason }: Problem, owner: string): Problem {
  const pool = `pools[${JSON.stringify(owner)}].`;
  if (propertyPath.startsWith(pool)) return { propertyPath: propertyPath.slice(pool.length), reason };
  const isInherited = INHERITED.some((field) => new RegExp(`^${field}\\b`).test(propertyPath));
  return { propertyPath: isInherited ? `cluster.${propertyPath}` : propertyPath, reason };
}

/**
 * The cluster has refused what it cannot keep secret of the inherited arguments or, in an earlier release, has it on its
 * own nodes already. So only the pool's own are judged here.
 */
function noteSecrets(value: ClusterInput, args: object, marks: ArgumentPath[], root: Place, access?: PoolAccess): void {
  const own = secretLeaves(
    args,
    marks.filter(([field]) => field === "pools" || field === "nodes"),
  );
  checkSecrets(value, own, root);
  const inherited = INHERITED.flatMap((field) => {
    const { isSecret, secrets } = access?.inherited[field] ?? {};
    return secrets ?? (isSecret ? (pathsOf(secretLeaves(args, [[field]])).secrets ?? []) : []);
  });
  value.secrets = [...inherited, ...(pathsOf(own).secrets ?? [])];
}

export function validateNodePool(args: unknown, marks: ArgumentPath[] = []): Validated<ClusterInput> {
  const { nodePool: own, ...rest } = args as { nodePool: Record<string, unknown> };
  const root = underVersionOf(rest, new Place());
  const access = required(poolAccess, "give the cluster's poolAccess output")(own.cluster, root.at("cluster"));
  poolName(own.name, root.at("name"));
  const owner = ownerOf(own.name);
  const unknown = access ? {} : Object.fromEntries(INHERITED.map((field) => [field, PENDING]));
  const isSelfJoining = own.addressRanges !== undefined;
  const value: ClusterInput = {
    ...clusterSchema({ ...rest, ...unknown }, root),
    nodePool: {
      owner,
      isSelfJoining,
      keyrings: access?.keyrings,
      addressRanges: list(range({ IPv4: [8, 32], IPv6: [16, 128] }))(own.addressRanges, root.at("addressRanges")),
      tokenValidityDays: integer(1, 3650)(own.tokenValidityDays, root.at("tokenValidityDays")),
    },
  };
  if (isSelfJoining === own.hasNodes)
    root.at("nodes").refuse("give either nodes, or addressRanges for hosts that join by userData");
  if (!isSelfJoining && own.tokenValidityDays !== undefined)
    root.at("tokenValidityDays").refuse("is for a pool with addressRanges; remove it");
  for (const check of [checkAddresses, checkHostsDiffer, checkPoolSizes, checkRanges, checkFamilies, checkRepeats])
    check(value, root);
  checkAgainstApi(value, access, root);
  if (isSelfJoining) {
    for (const check of [checkAddressRanges, checkOwnLabels]) check(value, root);
    const secondaryAddress = value.network?.podCidrs?.length === 2 ? OWN.secondaryAddress : undefined;
    value.nodes = { [OWN.name]: { role: Role.Worker, pool: owner, address: OWN.address, secondaryAddress } };
  }
  for (const check of [checkWorkers, checkHosts, checkPoolVersions, checkClusterDns, checkContainerd])
    check(value, root);
  noteSecrets(value, rest, marks, root, access);
  const result = conclude(value, root);
  return { ...result, problems: result.problems.map((problem) => relocated(problem, owner)) };
}
