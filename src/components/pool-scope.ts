// A NodePool's credentials, and what it knows of its cluster.
import * as pulumi from "@pulumi/pulumi";
import { kubeletServer } from "../renderers/certificates";
import type { Context } from "../renderers/commands";
import { shortHash } from "../renderers/serialize";
import { type NodePoolArgs, NodeState } from "../spec/args";
import type { PoolAccess } from "../spec/pool-access";
import { identityOf } from "../spec/resolve";
import type { NodePoolInput } from "../spec/schema";
import { deadline, lastingKey, firstExpiry, issue, type Pair } from "./certificate";
import * as derived from "./derived-secrets";
import { type Credentials, Scope } from "./scope";
import type { Settings } from "./settings";

const TOKEN_VALIDITY_DAYS = 90;

/** For a pool that joins by user data, `certificatesExpireAt` is when its token does. */
function credentialsOf(
  prefix: string,
  settings: Settings,
  access: pulumi.Output<PoolAccess>,
  args: NodePoolArgs,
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
    const addresses = settings.addresses(node);
    const hosts = addresses.apply((own) => [node, ...own]);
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
    [args.tokenValidityDays],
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
    keyFingerprints: {},
  };
}

export class PoolScope extends Scope {
  readonly pool: NodePoolInput;
  readonly addressRanges: pulumi.Output<string[]>;

  constructor(
    prefix: string,
    settings: Settings,
    readonly access: pulumi.Output<PoolAccess>,
    args: NodePoolArgs,
    parent: pulumi.Resource,
  ) {
    super(prefix, settings, credentialsOf(prefix, settings, access, args, parent), parent);
    this.addressRanges = settings.input.derive([args.addressRanges], ({ nodePool }) => nodePool!.addressRanges ?? []);
    this.pool = settings.input.immediate.nodePool!;
  }

  override apiServers(): pulumi.Output<Context["controlPlanes"]> {
    return (this.serverEntries ??= this.access.controlPlanes.apply((all) =>
      all.map((each) => ({ ...each, state: NodeState.Active })),
    ));
  }

  override workersKeyrings(): pulumi.Input<Context["keyrings"]> {
    return this.access.keyrings;
  }
}
