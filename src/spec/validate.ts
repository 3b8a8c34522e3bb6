import { contains, overlap, prefixLength } from "./addresses";
import { Role } from "./args";
import { Place, type Problem, suggestion } from "./parser";
import { NODE_RANGE_PREFIX, resolveNetwork, resolveShape } from "./resolve";
import { type ClusterInput, clusterSchema, type PkiInput, pkiSchema } from "./schema";

export interface Validated<T> {
  value: T;
  problems: Problem[];
  warnings: string[];
}

function checkNodes({ nodes }: PkiInput, root: Place): void {
  if (!nodes) return;
  const nameAt = new Map<string, string>();
  for (const [name, { address }] of Object.entries(nodes)) {
    const earlier = address && nameAt.get(address);
    if (earlier)
      root.at("nodes", name, "address").refuse(`is also the address of ${earlier}; give each node a host of its own`);
    else if (address) nameAt.set(address, name);
  }
  const mayHaveControlPlane = Object.values(nodes).some(({ role }) => role !== Role.Worker);
  const someWereDropped = root.problems.some(({ propertyPath }) => /^nodes(\.[\w-]+|\[.*\])$/.test(propertyPath));
  if (!mayHaveControlPlane && !someWereDropped)
    root.at("nodes").refuse("has no control plane; give a node the role control-plane");
}

function checkPools({ nodes = {}, pools = {} }: ClusterInput, root: Place): void {
  for (const [name, { pool }] of Object.entries(nodes)) {
    if (pool !== undefined && !Object.hasOwn(pools, pool) && root.at("pools", pool).isSettled()) {
      const names = Object.keys(pools);
      root
        .at("nodes", name, "pool")
        .refuse(`is not in pools; ${names.length > 0 ? suggestion(pool, names) : "add it there"}`);
    }
  }
}

function checkRanges(input: ClusterInput, root: Place): void {
  const { podCidr, serviceCidr } = resolveNetwork(input);
  const settled = (field: string, range: string): string | undefined =>
    root.at("network", field).isSettled() ? range : undefined;
  const ranges = { podCidrs: settled("podCidrs", podCidr), serviceCidrs: settled("serviceCidrs", serviceCidr) };
  const nodes = Object.entries(input.nodes ?? {});
  if (ranges.podCidrs && ranges.serviceCidrs && overlap(podCidr, serviceCidr)) {
    root.at("network", "podCidrs").refuse("overlaps network.serviceCidrs; choose ranges that are apart");
  }
  const room = 2 ** (NODE_RANGE_PREFIX - prefixLength(podCidr));
  if (ranges.podCidrs && nodes.length > room) {
    root
      .at("network", "podCidrs")
      .refuse(`has room for ${room} of the ${nodes.length} nodes, at a /24 each; choose a larger range`);
  }
  for (const [field, range] of Object.entries(ranges)) {
    const inside = nodes
      .filter(([, { address }]) => range && address && contains(range, address))
      .map(([name]) => name);
    if (inside.length > 0) {
      root
        .at("network", field)
        .refuse(`holds the address of ${inside.slice(0, 5).join(", ")}; set it to a range that no host uses`);
    }
  }
}

function warningsFor(input: ClusterInput, root: Place): string[] {
  const { controlPlanes, workers } = resolveShape(input);
  const warnings: string[] = [];
  if (workers.length === 0 && !input.scheduleOnControlPlanes && root.at("scheduleOnControlPlanes").isSettled()) {
    warnings.push("Ordinary pods can run nowhere. Add a worker, or set scheduleOnControlPlanes.");
  }
  if (controlPlanes.length % 2 === 0) {
    warnings.push(
      `${controlPlanes.length} control planes survive no more failures than ${controlPlanes.length - 1}. Use 1, 3 or 5.`,
    );
  }
  const unpinned = controlPlanes.filter((name) => {
    const { ssh, pool = "" } = input.nodes![name]!;
    const places = [root, root.at("pools", pool), root.at("nodes", name)].map((place) => place.at("ssh", "hostKey"));
    return (
      !(ssh?.hostKey ?? input.pools?.[pool]?.ssh?.hostKey ?? input.ssh?.hostKey) &&
      places.every((place) => place.isSettled())
    );
  });
  if (unpinned.length > 0) {
    warnings.push(
      `The cluster's CA key is sent to ${unpinned.join(", ")} without checking who answers. Set each one's ssh.hostKey.`,
    );
  }
  return warnings;
}

export function validateCluster(args: unknown): Validated<ClusterInput> {
  const root = new Place();
  const value = clusterSchema(args ?? {}, root) ?? {};
  checkNodes(value, root);
  checkPools(value, root);
  checkRanges(value, root);
  return { value, problems: root.problems, warnings: root.problems.length > 0 ? [] : warningsFor(value, root) };
}

export function validatePki(args: unknown): Validated<PkiInput> {
  const root = new Place();
  const value = pkiSchema(args ?? {}, root) ?? {};
  checkNodes(value, root);
  return { value, problems: root.problems, warnings: [] };
}
