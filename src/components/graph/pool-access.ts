// Packs what a NodePool needs into one secret text, which passes between stacks and languages, and unpacks it again.
import * as pulumi from "@pulumi/pulumi";
import type { ClusterArgs } from "../../args";
import { apiServiceNames } from "../../renderers/certificates";
import { Place } from "../../spec/parse/combinators";
import { lifetimeOf } from "../../spec/parse/pki";
import {
  INHERITED,
  POOL_ACCESS_FORMAT,
  POOL_KEYRINGS,
  type PoolAccess,
  poolAccess,
} from "../../spec/parse/pool-access";
import { resolveExtraSans } from "../../spec/resolve/cluster";
import { resolveNetwork } from "../../spec/resolve/network";
import { internalsOf } from "../pki/internals";
import { sshOf, targetOf } from "./cluster-handle";
import type { OwnCluster } from "./own-cluster";

export function poolAccessOf(cluster: OwnCluster, args: ClusterArgs): pulumi.Output<string> {
  const { settings, pki } = cluster;
  const { input, shape } = settings;
  const inherited = INHERITED.map((field) => {
    const value = pulumi.output(input.guarded(args[field]));
    const secrets = input.derive([field, "secrets"], (whole) => {
      const paths = whole.secrets?.filter(([argument]) => argument === field);
      return paths?.length ? paths : undefined;
    });
    return [field, { value, isSecret: pulumi.isSecret(value), secrets }];
  });
  const { issuer, servedChain, bundle, anchors } = internalsOf(pki).kubernetesCa;
  const keyrings = POOL_KEYRINGS.map((name) => [
    name,
    { ...settings.keyrings[name], fingerprints: pki.keyFingerprints[name] },
  ]);
  const { node, address, identity, instance } = targetOf(cluster, shape.first);
  const access = {
    format: POOL_ACCESS_FORMAT,
    clusterId: pki.clusterId,
    inherited: Object.fromEntries(inherited),
    controlPlanes: shape.controlPlanes.map((name) => ({ name, address: settings.identity(name).address })),
    apiNames: input.derive(
      ["endpoint", "virtualIp address", "network serviceCidrs|dnsDomain", "apiServer extraSans"],
      (value) => [
        ...resolveExtraSans(value),
        ...apiServiceNames(resolveNetwork(value)),
        ...(value.endpoint ? [value.endpoint.host] : []),
      ],
    ),
    first: { node, address, identity, instance, ssh: sshOf(cluster, shape.first) },
    keyrings: Object.fromEntries(keyrings),
    ca: { bundle, anchors, certificate: issuer.certificate, key: issuer.key, servedChain },
    lifetime: input.derive(["pki validityDays|renewBeforeDays"], (value) => lifetimeOf(value.pki)),
  };
  return pulumi.secret(pulumi.jsonStringify(access));
}

const issuers = new WeakMap<object, pulumi.Resource>();

export function noteIssuer(access: pulumi.Output<string>, cluster: pulumi.Resource): void {
  issuers.set(access, cluster);
}

/** The cluster, if it is in this program and its output came here directly. */
export function issuerOf(access: unknown): pulumi.Resource | undefined {
  return issuers.get(access as object);
}

/** No longer a secret as a whole, or previews could show no file. Absent if it is no `poolAccess`, which validation refuses. */
export function unpacked(text: pulumi.Input<string>): pulumi.Output<PoolAccess | undefined> {
  return pulumi.unsecret(pulumi.output(text)).apply((json) => poolAccess(json, new Place()));
}

/** Each is a secret if it was in the cluster. */
export function inheritedFrom(access: pulumi.Output<PoolAccess | undefined>): object {
  const argument = (field: string): pulumi.Output<unknown> =>
    access.apply((whole) => {
      const { value, isSecret } = whole?.inherited[field] ?? {};
      return isSecret ? pulumi.secret(value) : value;
    });
  return Object.fromEntries(INHERITED.map((field) => [field, argument(field)]));
}
