// A NodePool's credentials, and what it knows of its cluster.
import * as pulumi from "@pulumi/pulumi";
import { type NodePoolArgs, NodeState } from "../../args";
import type { Context } from "../../protocol/verb-data";
import { kubeletServer } from "../../renderers/certificates";
import { shortHash } from "../../renderers/format/hashes";
import type { NodePoolInput } from "../../spec/parse/cluster";
import type { PoolAccess } from "../../spec/parse/pool-access";
import { identityOf } from "../../spec/resolve/node";
import type { ResolvedSpec } from "../inputs/resolved-spec";
import { deadline, firstExpiry, issue, lastingKey, type Pair } from "../pki/certificates";
import * as derived from "../pki/derived-secrets";
import { ClusterHandle, type Credentials } from "./cluster-handle";

const TOKEN_VALIDITY_DAYS = 90;

/** For a pool that joins by user data, `certificatesExpireAt` is when its token does. */
function credentialsOf(
  prefix: string,
  settings: ResolvedSpec,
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

export class PoolHandle extends ClusterHandle {
  readonly pool: NodePoolInput;
  readonly addressRanges: pulumi.Output<string[]>;

  constructor(
    prefix: string,
    settings: ResolvedSpec,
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
