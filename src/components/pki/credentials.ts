import * as pulumi from "@pulumi/pulumi";
import type { ServingTerms } from "../../protocol/serving-pair";

/** A ClusterPki, or what a NodePool makes in its place. */
export interface Credentials {
  clusterId: pulumi.Output<string>;
  caCertificate: pulumi.Output<string>;
  certificatesExpireAt: pulumi.Output<string>;
  credentials: Record<string, References>;
  fingerprintKey: pulumi.Output<string>;
}

/** The values that files refer to, by name. */
export type References = Record<string, pulumi.Output<string>>;

/** What workers that are dialled get. None has a resource. */
export interface WorkerCredentials {
  /** The CAs. */
  trust: References;
  serving: pulumi.Output<ServingTerms>;
  caKey: pulumi.Output<string>;
  tokenOf(node: string): pulumi.Output<string>;
}
