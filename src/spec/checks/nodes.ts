import { NodeState, Role } from "../../args";
import { type ClusterInput, DEFAULT_POOL, type PkiInput } from "../parse/cluster";
import { type Place, suggestion } from "../parse/combinators";
import { CONTROL_PLANE_KEY, resolveSsh } from "../resolve/node";
import { resolveShape } from "../resolve/shape";
import { isSettledInAll, layersOf } from "./layers";

function refuseShared(values: [node: string, value?: string][], root: Place, what: string, ...keys: string[]): void {
  const holders = new Map<string | undefined, string>();
  for (const [name, value] of values) {
    const earlier = value && holders.get(value);
    if (earlier)
      root.at("nodes", name, ...keys).refuse(`is also the ${what} of ${earlier}; give each node a host of its own`);
    else holders.set(value, name);
  }
}

/** A lost node's address may go to another. */
function withHosts<T extends { state?: NodeState }>(nodes: Record<string, T> = {}): [string, T][] {
  return Object.entries(nodes).filter(([, { state }]) => state !== NodeState.Lost);
}

export function checkAddresses({ nodes }: PkiInput, root: Place): void {
  for (const field of ["address", "secondaryAddress"] as const) {
    refuseShared(
      withHosts(nodes).map(([name, node]) => [name, node[field]]),
      root,
      "address",
      field,
    );
  }
}

export function checkNodes({ nodes }: PkiInput, root: Place): void {
  if (!nodes) return;
  checkAddresses({ nodes }, root);
  const mayHaveControlPlane = Object.values(nodes).some(({ role }) => role !== Role.Worker);
  const someWereDropped = root.problems.some(({ propertyPath }) => /^nodes(\.[\w-]+|\[.*\])$/.test(propertyPath));
  if (!mayHaveControlPlane && !someWereDropped) {
    root.at("nodes").refuse("has no control plane; give a node the role control-plane");
  }
}

export function checkHostsDiffer(input: ClusterInput, root: Place): void {
  const nodes = withHosts(input.nodes);
  refuseShared(
    nodes.map(([name, { providerId }]) => [name, providerId]),
    root,
    "providerId",
    "providerId",
  );
  const dialled = nodes.map(([name, { ssh }]): [string, string?] => {
    const layers = layersOf(input, name, root);
    if (!ssh?.host || !isSettledInAll(layers, "ssh", "port") || !isSettledInAll(layers, "ssh", "bastion"))
      return [name];
    const { host, port, bastion } = resolveSsh(input, name);
    return [name, [host, port, bastion?.host, bastion?.port].join(" ")];
  });
  refuseShared(dialled, root, "SSH host and port", "ssh", "host");
}

/** What the driver records of a pool must fit in one environment variable. */
const MAX_POOL = 1200;

export function checkPoolSizes(input: ClusterInput, root: Place): void {
  const sizes = new Map<string, number>();
  for (const [, { role, pool = DEFAULT_POOL }] of withHosts(input.nodes))
    if (role === Role.Worker) sizes.set(pool, (sizes.get(pool) ?? 0) + 1);
  for (const [pool, size] of sizes) {
    if (size > MAX_POOL)
      root
        .at("nodes")
        .refuse(`has ${size} workers in the pool ${pool}; move some to another, as one takes ${MAX_POOL}`);
  }
}

export function checkPools({ nodes = {}, pools = {} }: ClusterInput, root: Place): void {
  const names = Object.keys(pools);
  for (const [name, { pool = DEFAULT_POOL }] of Object.entries(nodes)) {
    if (pool === DEFAULT_POOL || names.includes(pool) || !root.at("pools", pool).isSettled()) continue;
    root
      .at("nodes", name, "pool")
      .refuse(`is not in pools; ${names.length > 0 ? suggestion(pool, names) : "add it there"}`);
  }
}

/** A worker's certificate holds its name and addresses, so with those the worker could pose as the API. */
export function checkWorkers(input: ClusterInput, root: Place): void {
  const apiNames = new Map((input.apiServer?.extraSans ?? []).map((name) => [name, root.at("apiServer", "extraSans")]));
  if (input.endpoint) apiNames.set(input.endpoint.host, root.at("endpoint"));
  for (const [name, { role, address = "", secondaryAddress = "" }] of withHosts(input.nodes)) {
    if (role !== Role.Worker) continue;
    for (const own of [name, address, secondaryAddress]) {
      apiNames
        .get(own)
        ?.refuse(`names the worker ${name}, which serves no API; name a control plane or a load balancer`);
    }
    const [, labelled] = layersOf(input, name, root).find(([{ labels = {} }]) => CONTROL_PLANE_KEY in labels) ?? [];
    labelled
      ?.at("labels", CONTROL_PLANE_KEY)
      .refuse("would mark a worker as a control plane; remove it, or change the role");
  }
}

export function checkStates(input: ClusterInput, root: Place): void {
  const { active, controlPlanes, inMaintenance } = resolveShape(input);
  if (active.controlPlanes.length > 0) return;
  for (const name of controlPlanes.filter((each) => inMaintenance.includes(each)))
    root
      .at("nodes", name, "state")
      .refuse("leaves no active control plane to drain it; keep one active, or use paused");
}

export function checkRestore(input: ClusterInput, root: Place): void {
  const node = input.etcd?.restore?.node;
  const { controlPlanes } = resolveShape(input).active;
  if (node === undefined || controlPlanes.includes(node) || !root.at("nodes", node, "role").isSettled()) return;
  root
    .at("etcd", "restore", "node")
    .refuse(`is no active control plane; remove a restore that is done, or ${suggestion(node, controlPlanes)}`);
}
