import type { Input } from "@pulumi/pulumi";
import type { Role } from "./cluster";

/** The arguments of a cluster that end up in its certificates. Each means what it does in `ClusterArgs`. */
export interface ClusterPkiArgs {
  nodes: Record<string, PkiNodeArgs>;
  clusterName?: Input<string>;
  endpoint?: Input<string>;
  /** As `apiServer.extraSans`. */
  extraSans?: Input<Input<string>[]>;
  network?: Input<PkiNetworkArgs>;
}

export interface PkiNodeArgs {
  role: Role;
  address: Input<string>;
  secondaryAddress?: Input<string>;
}

export interface PkiNetworkArgs {
  serviceCidrs?: Input<Input<string>[]>;
  dnsDomain?: Input<string>;
}
