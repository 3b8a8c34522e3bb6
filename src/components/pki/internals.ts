// What a Cluster needs of its ClusterPki, kept off that class, where Pulumi would take it for outputs.
import * as pulumi from "@pulumi/pulumi";
import type { WorkerCredentials } from "./credentials";
import type { Authority } from "./keyrings";

interface Internals {
  kubernetesCa: Authority;
  /** Takes what gives each worker's identity. */
  forWorkers(identityOf: (node: string) => pulumi.Output<string>): WorkerCredentials;
  /** Lasts as long as a CA, whose key is in the same state. One that is being renewed would hide the provider's diffs. */
  issueProviderKubeconfig(): pulumi.Output<string>;
}

export const internals = new WeakMap<object, Internals>();

export function internalsOf(pki: object): Internals {
  return internals.get(pki)!;
}
