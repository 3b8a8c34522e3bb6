// How programs reach a cluster that may not serve yet.
import { Provider } from "@pulumi/kubernetes/provider";
import * as pulumi from "@pulumi/pulumi";
import { internalsOf } from "../pki/internals";

export type Gate = (text: pulumi.Output<string>) => pulumi.Output<string>;

/** Holds a value back until the API serves, without making it unknown in the preview of a change. */
export function gateOf(objects: pulumi.CustomResource, joins: pulumi.Resource[]): Gate {
  // Such a preview knows the id, unlike a command's output, and the URNs, unlike a new node's id.
  const serving = [objects.id, ...joins.map(({ urn }) => urn)];
  return (text) => pulumi.all([text, ...serving]).apply(([value]) => value!);
}

// Kept off the component, where Pulumi would take it for an output.
const providers = new WeakMap<pulumi.Resource, () => Provider>();

/** Registers nothing, and so needs no Kubernetes plugin, until `providerOf` asks. */
export function offerProvider(name: string, parent: pulumi.Resource, pki: object, onceServing: Gate): void {
  let provider: Provider | undefined;
  const kubeconfig = (): pulumi.Output<string> => onceServing(internalsOf(pki).issueProviderKubeconfig());
  providers.set(
    parent,
    () => (provider ??= new Provider(name, { kubeconfig: kubeconfig(), clusterIdentifier: "kubestrap" }, { parent })),
  );
}

export function providerOf(cluster: pulumi.Resource): Provider {
  return providers.get(cluster)!();
}
