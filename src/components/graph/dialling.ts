// How a Cluster or a NodePool reaches its nodes.
import * as pulumi from "@pulumi/pulumi";
import type { ResolvedSpec } from "../inputs/resolved-spec";
import { type Host, HostRegister, type KnownHost } from "./host-register";
import { launcherOf } from "./launcher";

export interface Dialling {
  launcher: pulumi.Output<string>;
  register: HostRegister;
  /** Of every node. A lost one has no key. */
  hosts: Map<string, pulumi.Output<KnownHost>>;
}

export function diallingOf(
  settings: ResolvedSpec,
  clusterId: pulumi.Output<string>,
  component: pulumi.Resource,
): Dialling {
  const { controlPlanes, workers, lost } = settings.shape;
  const paused = new Set(settings.shape.paused);
  const register = new HostRegister();
  const hostOf = (name: string): pulumi.Output<Host> =>
    pulumi
      .all([settings.ssh(name), settings.identity(name), settings.instance(name)])
      .apply(([ssh, { address }, instance]) => ({
        ...{ name, ssh, incarnation: [address, instance], isPaused: paused.has(name) },
        pool: settings.isControlPlane(name) ? undefined : settings.poolOf(name),
      }));
  const dialled = settings.input.immediate.nodePool?.isSelfJoining ? [] : [...controlPlanes, ...workers];
  const hosts = new Map([
    ...dialled.map((name) => [name, register.add(hostOf(name))] as const),
    ...lost.map((name) => [name, settings.ssh(name).apply((ssh) => ({ ssh, moves: 0 }))] as const),
  ]);
  return { launcher: launcherOf(clusterId, component), register, hosts };
}
