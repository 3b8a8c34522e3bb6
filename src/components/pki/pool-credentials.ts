// What a NodePool makes in place of a ClusterPki.
import * as pulumi from "@pulumi/pulumi";
import type { Leaf } from "../../renderers/certificates";
import { shortHash } from "../../renderers/format/hashes";
import type { PoolAccess } from "../../spec/parse/pool-access";
import { identityOf } from "../../spec/resolve/node";
import { OWN } from "../../spec/validate-node-pool";
import { ResolvedSpec } from "../inputs/resolved-spec";
import { deadline, firstExpiry, issue, lastingKey } from "./certificates";
import type { Credentials, WorkerCredentials } from "./credentials";
import * as derived from "./derived-secrets";

const TOKEN_VALIDITY_DAYS = 90;

/** Names no host. The workers' certificates expire with it, and are renewed with it. */
const CLOCK: Leaf = { ca: "kubernetes-ca", commonName: "kubestrap-renewal", usages: ["server_auth"] };

/** For a pool that joins by user data, `certificatesExpireAt` is when its token does. */
export function poolCredentials(
  prefix: string,
  settings: ResolvedSpec,
  access: pulumi.Output<PoolAccess>,
  parent: pulumi.Resource,
  clockOptions?: pulumi.CustomResourceOptions,
): [Credentials, WorkerCredentials] {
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
  const days = input.derive(
    ["nodePool tokenValidityDays"],
    ({ nodePool }) => nodePool!.tokenValidityDays ?? TOKEN_VALIDITY_DAYS,
  );
  const tokenEnd = input.immediate.nodePool!.isSelfJoining
    ? deadline(`${prefix}/token`, seed, days, parent)
    : undefined;
  const hasWorkers = !tokenEnd && shape.workers.length > 0;
  const until = hasWorkers
    ? firstExpiry([issue(`${prefix}/renewal`, CLOCK, { issuer, lifetime }, parent, clockOptions)])
    : pulumi.output("");
  const forWorkers = {
    trust,
    serving: pulumi.output({
      ...{ issuer: ca.certificate, chain: ca.apply(({ servedChain = "" }) => servedChain) },
      ...{ until, validityDays: lifetime.validityDays },
    }),
    caKey: issuer.key,
    tokenOf: (node: string) => tokenFor(settings.identity(node).apply(identityOf)),
  };
  const own: Credentials = {
    // A host of one stack is refused to any other.
    clusterId: pulumi.unsecret(
      pulumi.all([access.clusterId, seed]).apply(([id, own]) => shortHash(id + derived.clusterId(own))),
    ),
    caCertificate: ca.bundle,
    certificatesExpireAt: tokenEnd ?? until,
    credentials: tokenEnd ? { [OWN.name]: { ...trust, "bootstrap-token": tokenFor(tokenEnd) } } : {},
    fingerprintKey: seed.apply(derived.fingerprintKey),
  };
  return [own, forWorkers];
}
