// One active worker's part in its pool's jobs.
import * as pulumi from "@pulumi/pulumi";
import { loginOf } from "../../protocol/connection";
import type { WorkerToStage } from "../../protocol/jobs";
import type { Receipt } from "../../protocol/ledger";
import { nodeRendering, versionsOf } from "../../protocol/plan";
import type { Target } from "../../protocol/records";
import type { Values } from "../../protocol/verb-data";
import { fingerprint } from "../../renderers/format/hashes";
import { hostNamesOf, resolveIdentity } from "../../spec/resolve/node";
import { hostReceipt } from "../preview/applied-record";
import { type ClusterHandle, targetOf } from "./cluster-handle";
import { bindValues, sharedReferences } from "./generation";
import type { KnownHost } from "./host-register";
import type { LikeWorkers } from "./like-workers";
import { bootSecondsOf } from "./preflight";

export interface Worker {
  name: string;
  like: LikeWorkers;
  host: pulumi.Output<KnownHost>;
  target: pulumi.Output<Target>;
  token: pulumi.Output<string>;
  toStage: pulumi.Output<WorkerToStage>;
  /** What its receipt has beyond that of like workers. */
  ownReceipt: pulumi.Output<Receipt>;
}

/** `common` is what all of the pool are staged with. */
export function workerOf(
  cluster: ClusterHandle,
  name: string,
  like: LikeWorkers,
  common: pulumi.Output<Values>,
): Worker {
  const { settings, pki, workerCredentials, dialling } = cluster;
  const { input } = settings;
  const [host, target, token] = [dialling.hosts.get(name)!, targetOf(cluster, name), workerCredentials.tokenOf(name)];
  const own = input.derive([`nodes ${name} address|secondaryAddress|providerId`], (value) => ({
    names: hostNamesOf(resolveIdentity(value, name)),
    providerId: value.nodes![name]!.providerId,
  }));
  const rendering = nodeRendering(input.immediate, name);
  // The driver fills in the pair.
  const none = pulumi.output("");
  const references = {
    ...{ ...workerCredentials.trust, ...sharedReferences(cluster, "worker") },
    ...{ "bootstrap-token": token, "kubelet-server.crt": none, "kubelet-server.key": none },
  };
  const plan = input.derive(rendering.reads, (value) => rendering.render(value)!);
  const generation = bindValues(plan, references, like.secretWords);
  const toStage = pulumi
    .all([pki.fingerprintKey, workerCredentials.serving, host, target, own, plan.apply(versionsOf), common, generation])
    .apply(([key, serving, { ssh, moves }, target, { names }, versions, ...parts]): WorkerToStage => {
      const values: Values = Object.assign({ bootSeconds: bootSecondsOf(ssh) }, ...parts);
      const worker = { login: loginOf(ssh, true), target, values, names, versions };
      return { ...worker, digest: fingerprint(key, JSON.stringify([worker, serving, moves])) };
    });
  const ownReceipt = pulumi
    .all([pki.fingerprintKey, target, own])
    .apply(([key, { address, instance }, { names, providerId }]) =>
      hostReceipt(key, [address, instance], names, providerId),
    );
  return { name, like, host, target, token, toStage, ownReceipt };
}
