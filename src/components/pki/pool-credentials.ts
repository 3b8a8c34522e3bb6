// What a NodePool makes in place of a ClusterPki.
import * as pulumi from "@pulumi/pulumi";
import { kubeletServer } from "../../renderers/certificates";
import { shortHash } from "../../renderers/format/hashes";
import type { PoolAccess } from "../../spec/parse/pool-access";
import { hostNamesOf, identityOf, resolveIdentity } from "../../spec/resolve/node";
import { ResolvedSpec } from "../inputs/resolved-spec";
import { deadline, firstExpiry, issue, lastingKey, type Pair } from "./certificates";
import type { Credentials } from "./credentials";
import * as derived from "./derived-secrets";

const TOKEN_VALIDITY_DAYS = 90;

/** For a pool that joins by user data, `certificatesExpireAt` is when its token does. */
export function poolCredentials(
  prefix: string,
  settings: ResolvedSpec,
  access: pulumi.Output<PoolAccess>,
  parent: pulumi.Resource,
): Credentials {
  const { input, shape } = settings;
  const seed = lastingKey(`${prefix}/seed`, parent);
  const { ca, lifetime } = access;
  const issuer = { certificate: ca.certificate, key: pulumi.secret(ca.key) };
  const trust = {
    "kubernetes-ca.bundle": ca.bundle,
    "kubernetes-ca.anchors": ca.anchors,
    "kubernetes-ca.crt": ca.certificate,
  };
  const tokenFor = (purpose: pulumi.Output<string>): pulumi.Output<string> =>
    pulumi.all([seed, purpose]).apply((values) => derived.bootstrapToken(...values));
  const pairs: Pair[] = [];
  const dialled = (node: string): Record<string, pulumi.Output<string>> => {
    const hosts = input.derive([`nodes ${node} address|secondaryAddress`], (value) =>
      hostNamesOf(resolveIdentity(value, node)),
    );
    const pair = issue(`${prefix}/${node}/kubelet-server`, kubeletServer(node), { issuer, lifetime, hosts }, parent);
    pairs.push(pair);
    return {
      "kubelet-server.crt": pulumi.concat(
        pair.certificate,
        ca.apply(({ servedChain = "" }) => servedChain),
      ),
      "kubelet-server.key": pair.key,
      "bootstrap-token": tokenFor(settings.identity(node).apply(identityOf)),
    };
  };
  const days = input.derive(
    ["nodePool tokenValidityDays"],
    ({ nodePool }) => nodePool!.tokenValidityDays ?? TOKEN_VALIDITY_DAYS,
  );
  const tokenEnd = input.immediate.nodePool!.isSelfJoining
    ? deadline(`${prefix}/token`, seed, days, parent)
    : undefined;
  const credentials = shape.workers.map((node) => [
    node,
    { ...trust, ...(tokenEnd ? { "bootstrap-token": tokenFor(tokenEnd) } : dialled(node)) },
  ]);
  return {
    // A host of one stack is refused to any other.
    clusterId: pulumi.unsecret(
      pulumi.all([access.clusterId, seed]).apply(([id, own]) => shortHash(id + derived.clusterId(own))),
    ),
    caCertificate: ca.bundle,
    certificatesExpireAt: tokenEnd ?? (pairs.length > 0 ? firstExpiry(pairs) : pulumi.output("")),
    credentials: Object.fromEntries(credentials),
    fingerprintKey: seed.apply(derived.fingerprintKey),
  };
}
