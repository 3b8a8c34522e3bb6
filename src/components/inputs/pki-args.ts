import type * as pulumi from "@pulumi/pulumi";
import type { ClusterArgs, ClusterPkiArgs, KeyringArgs } from "../../args";
import { valueAt } from "../../spec/parse/documents";
import { resolveExtraSans } from "../../spec/resolve/cluster";
import { ResolvedSpec } from "./resolved-spec";

/** A cluster's, passed on only once valid, so that a problem is reported once, and under the cluster's name. */
export function pkiArgsOf(args: ClusterArgs, settings: ResolvedSpec): ClusterPkiArgs {
  const { input } = settings;
  // The driver issues the workers' certificates.
  const nodes = Object.entries(input.immediate.nodes!)
    .filter(([name]) => settings.isControlPlane(name))
    .map(([name, { role, state }]) => [
      name,
      {
        role,
        state,
        address: settings.identity(name).address,
        secondaryAddress: input.guarded(args.nodes[name]!.secondaryAddress),
      },
    ]);
  const virtualIp = input.derive(["virtualIp address"], (value) => value.virtualIp?.address) as pulumi.Output<string>;
  return {
    nodes: Object.fromEntries(nodes),
    clusterName: input.guarded(args.clusterName),
    endpoint: input.guarded(args.endpoint) ?? virtualIp,
    pki: input.guarded(args.pki),
    encryption: {
      keyring: input.immediate.encryption?.keyring && input.guarded(valueAt(args.encryption, "keyring") as KeyringArgs),
    },
    extraSans: input.derive(["apiServer extraSans", "virtualIp address"], resolveExtraSans),
    network: input.derive(["network serviceCidrs|dnsDomain"], ({ network }) => ({ ...network })),
  };
}
