// Which nodes there are, in which roles and states. It decides the resource graph, so it needs only plain values.
import { NodeState, Role } from "../../args";
import type { ClusterInput, PkiInput } from "../parse/cluster";

/** Node names, sorted. */
interface ByRole {
  controlPlanes: string[];
  workers: string[];
}

/** The cluster's nodes are those that are not lost. */
export interface Shape extends ByRole {
  /** Those that are dialled. None is while no control plane is active. */
  active: ByRole;
  /** Those that stay in the cluster, and are not dialled. */
  paused: string[];
  /** Those of them that are drained first. */
  inMaintenance: string[];
  lost: string[];
  /** Runs the cluster's commands: the first control plane that is active, or else paused, or else lost. */
  first: string;
}

export function resolveShape({ nodes = {}, nodePool }: PkiInput & Pick<ClusterInput, "nodePool">): Shape {
  const names = Object.keys(nodes).sort();
  const inState = (...states: NodeState[]): string[] =>
    names.filter((name) => states.includes(nodes[name]!.state ?? NodeState.Active));
  const byRole = (some: string[]): ByRole => ({
    controlPlanes: some.filter((name) => nodes[name]!.role === Role.ControlPlane),
    workers: some.filter((name) => nodes[name]!.role === Role.Worker),
  });
  const idle = [NodeState.Paused, NodeState.Maintenance];
  const [kept, active] = [inState(NodeState.Active, ...idle), byRole(inState(NodeState.Active))];
  const canRun = active.controlPlanes.length > 0 || nodePool !== undefined;
  return {
    ...byRole(kept),
    active: canRun ? active : byRole([]),
    paused: canRun ? inState(...idle) : kept,
    inMaintenance: inState(NodeState.Maintenance),
    lost: inState(NodeState.Lost),
    first: active.controlPlanes[0] ?? byRole([...kept, ...names]).controlPlanes[0]!,
  };
}
