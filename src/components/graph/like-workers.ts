// Workers with the same settings have the same files, but for their names, addresses and credentials. Previews need one of each.
import * as pulumi from "@pulumi/pulumi";
import { likeWorkersRendering, ownPatterns } from "../../protocol/plan";
import { shortHash } from "../../renderers/format/hashes";
import { toJson } from "../../renderers/format/serialize";
import { pick } from "../../spec/argument-patterns";
import type { ExpectedReceipt } from "../preview/applied-record";
import type { ClusterHandle } from "./cluster-handle";
import { bindGeneration, type BoundGeneration, sharedReferences } from "./generation";

export interface LikeWorkers extends Pick<BoundGeneration, "shown" | "secretWords"> {
  receipt: ExpectedReceipt;
}

/** The pool's own, and what gives a worker's. */
export function likeWorkersIn(cluster: ClusterHandle, pool: string): [LikeWorkers, (name: string) => LikeWorkers] {
  const { settings, pki, workerCredentials } = cluster;
  const { input } = settings;
  const references = {
    ...workerCredentials.trust,
    ...sharedReferences(cluster, "worker"),
    // A pair is renewed when these change.
    "kubelet-server.crt": workerCredentials.serving.apply((terms) => shortHash(toJson(terms))),
    "kubelet-server.key": pulumi.output(""),
    "bootstrap-token": pulumi.output(""),
  };
  const bind = (name?: string): LikeWorkers => {
    const generation = bindGeneration(input, likeWorkersRendering(pool, name), references, pki.fingerprintKey);
    return { shown: generation.shown, secretWords: generation.secretWords, receipt: generation.receipt() };
  };
  const common = bind();
  const bound = new Map([[toJson({}), common]]);
  const likeOf = (name: string): LikeWorkers => {
    const patterns = ownPatterns(name);
    if (input.lateAmong(patterns).length > 0) return bind(name);
    const key = toJson({ ...pick(input.immediate, patterns).nodes![name], role: undefined, pool: undefined });
    if (!bound.has(key)) bound.set(key, bind(name));
    return bound.get(key)!;
  };
  return [common, likeOf];
}
