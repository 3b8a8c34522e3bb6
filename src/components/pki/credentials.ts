import * as pulumi from "@pulumi/pulumi";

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
