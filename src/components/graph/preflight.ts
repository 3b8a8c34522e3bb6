// What `stage` checks a host against.
import * as pulumi from "@pulumi/pulumi";
import { USUAL_WAIT } from "../../protocol/connection";
import type { ControlPlane, KeyringRecords } from "../../protocol/records";
import type { Values } from "../../protocol/verb-data";
import type { ResolvedSsh } from "../../spec/parse/ssh";
import type { ClusterHandle } from "./cluster-handle";

/** What a node is told of the rest of its cluster. */
export interface Surroundings {
  controlPlanes: pulumi.Output<ControlPlane[]>;
  keyrings: pulumi.Output<KeyringRecords>;
  paused?: string[];
}

export function workersSurroundings({ apiServers, workersKeyrings }: ClusterHandle): Surroundings {
  return { controlPlanes: apiServers, keyrings: workersKeyrings };
}

export function bootSecondsOf({ waitSeconds = USUAL_WAIT }: ResolvedSsh): number {
  return waitSeconds;
}

export function preflightValues(
  { settings }: ClusterHandle,
  pool: string,
  surroundings: Surroundings,
): pulumi.Output<Values> {
  const { drain, consents } = settings.rollout(pool);
  return pulumi.output({
    ...surroundings,
    drain,
    consents,
    restoreId: settings.restore?.id,
    skippedChecks: settings.skipChecks,
  });
}

/** What must run `roll` again. It may not do so on an old report, which may say that the host is new, so these stage the host. */
export function rollTriggers({ settings }: ClusterHandle, pool: string): pulumi.Output<Values> {
  const { repair, restore } = settings;
  return pulumi.output({ triggers: [repair, settings.rollout(pool).drainTimeout.apply(String), restore?.id ?? ""] });
}
