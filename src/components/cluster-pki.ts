import * as pulumi from "@pulumi/pulumi";
import type { ClusterPkiArgs } from "../args";
import * as profiles from "../renderers/certificates";
import { embeddedKubeconfig } from "../renderers/format/kubeconfig";
import { withPort } from "../spec/addresses";
import { lifetimeOf } from "../spec/parse/pki";
import { resolveEndpoint } from "../spec/resolve/cluster";
import { CA_NAMES, type CaName, KEYRING_OPTIONS } from "../spec/resolve/keyrings";
import { resolveNetwork } from "../spec/resolve/network";
import { hostNamesOf, identityOf, resolveIdentity } from "../spec/resolve/node";
import { resolveShape } from "../spec/resolve/shape";
import { nearExpiry } from "../spec/transitions/keyrings";
import { validatePki } from "../spec/validate";
import { stateIsReadable } from "./engine/stored-state";
import { DeferredArgs } from "./inputs/deferred-args";
import { firstExpiry, issue, lastingKey, type Pair } from "./pki/certificates";
import type { References } from "./pki/credentials";
import * as derived from "./pki/derived-secrets";
import { internals } from "./pki/internals";
import { type Authority, Keys } from "./pki/keyrings";

function named(name: string, { certificate, key }: Pair): References {
  return { [`${name}.crt`]: certificate, [`${name}.key`]: key };
}

/** Every key, certificate and token of a cluster. It touches no host. */
export class ClusterPki extends pulumi.ComponentResource {
  /** Tells this cluster's hosts from any other's. */
  readonly clusterId: pulumi.Output<string>;
  /** The API's URL for outside clients. */
  readonly endpoint: pulumi.Output<string>;
  /** The Kubernetes CA, as PEM. */
  readonly caCertificate: pulumi.Output<string>;
  /** An administrator's kubeconfig. A secret. */
  readonly kubeconfig: pulumi.Output<string>;
  /** When the first certificate expires, in RFC 3339 form. */
  readonly certificatesExpireAt: pulumi.Output<string>;
  /** What each node needs and no more, by node and then by name. See docs/reference/credentials.md. */
  readonly credentials: Record<string, Record<string, pulumi.Output<string>>>;
  /** Keys the fingerprints that stand for secrets in previews. A secret. */
  readonly fingerprintKey: pulumi.Output<string>;
  /** Tell each key from any other of its name, by keyring and then by name. */
  readonly keyFingerprints: Record<string, Record<string, pulumi.Output<string>>>;

  constructor(name: string, args: ClusterPkiArgs, opts?: pulumi.ComponentResourceOptions) {
    const input = new DeferredArgs(`ClusterPki "${name}"`, args, validatePki);
    super("kubestrap:index:ClusterPki", name, { settled: stateIsReadable() }, opts);
    const { controlPlanes, workers, first } = resolveShape(input.immediate);

    const seed = lastingKey(`${name}/seed`, this);
    const keys = new Keys(name, input, this);
    const entries = CA_NAMES.map((ca) => [ca, keys.authority(ca)]);
    const authorities: Record<CaName, Authority> = Object.fromEntries(entries);
    const pairs = CA_NAMES.map((ca) => authorities[ca].issuer);
    const lifetime = input.derive(["pki validityDays|renewBeforeDays"], ({ pki }) => lifetimeOf(pki));
    for (const ca of CA_NAMES) {
      pulumi.all([authorities[ca].issuer.expiresAt, lifetime]).apply(async ([expiresAt, { renewBeforeDays }]) => {
        const when = nearExpiry(expiresAt, renewBeforeDays, Date.now());
        if (when)
          await pulumi.log.warn(`The active CA of ${KEYRING_OPTIONS[ca]} ${when}, and never renews. Rotate it.`, this);
      });
    }
    const leaf = (path: string, profile: profiles.Leaf, hosts?: pulumi.Output<string[]>): Pair => {
      const { issuer, servedChain } = authorities[profile.ca];
      const pair = issue(`${name}/${path}`, profile, { issuer, lifetime, hosts }, this);
      pairs.push(pair);
      return hosts && servedChain ? { ...pair, certificate: pulumi.concat(pair.certificate, servedChain) } : pair;
    };
    const namesOf = (node: string, addresses: string): pulumi.Output<string[]> =>
      input.derive([`nodes ${node} ${addresses}`], (value) => hostNamesOf(resolveIdentity(value, node)));
    const trust = {
      "kubernetes-ca.bundle": authorities["kubernetes-ca"].bundle,
      "kubernetes-ca.anchors": authorities["kubernetes-ca"].anchors,
      "kubernetes-ca.crt": authorities["kubernetes-ca"].issuer.certificate,
    };
    const tokenFor = (identity: pulumi.Output<string>): pulumi.Output<string> =>
      pulumi.all([seed, identity]).apply((values) => derived.bootstrapToken(...values));
    const everyNode = (node: string): References => ({
      ...trust,
      ...named(
        "kubelet-server",
        leaf(`${node}/kubelet-server`, profiles.kubeletServer(node), namesOf(node, "address|secondaryAddress")),
      ),
    });

    const shared: References = Object.assign(
      {
        "etcd-ca.bundle": authorities["etcd-ca"].bundle,
        "front-proxy-ca.bundle": authorities["front-proxy-ca"].bundle,
      },
      named("kubernetes-ca", authorities["kubernetes-ca"].issuer),
      keys.serviceAccount(),
      keys.encryption(),
      ...Object.entries(profiles.SHARED_LEAVES).map(([path, profile]) => named(path, leaf(path, profile))),
    );
    const apiNames = input.derive(["endpoint|extraSans|network"], (value) => [
      ...(value.extraSans ?? []),
      ...profiles.apiServiceNames(resolveNetwork(value)),
      ...(value.endpoint ? [value.endpoint.host] : []),
    ]);
    const controlPlane = (node: string): References => {
      const localNames = namesOf(node, "address").apply((names) => [...names, ...profiles.LOOPBACK]);
      const servedNames = pulumi.all([localNames, apiNames]).apply((lists) => lists.flat());
      return {
        ...everyNode(node),
        ...shared,
        ...named("apiserver", leaf(`${node}/apiserver`, profiles.API_SERVER, servedNames)),
        ...named("etcd", leaf(`${node}/etcd`, profiles.etcdMember(node), localNames)),
        ...named("kubelet-client", leaf(`${node}/kubelet-client`, profiles.kubeletClient(node))),
      };
    };
    const worker = (node: string): References => {
      const identity = input.derive([`nodes ${node} address`], (value) => identityOf(resolveIdentity(value, node)));
      return { ...everyNode(node), "bootstrap-token": tokenFor(identity) };
    };
    this.credentials = Object.fromEntries([
      ...controlPlanes.map((node) => [node, controlPlane(node)]),
      ...workers.map((node) => [node, worker(node)]),
    ]);

    const admin = leaf("admin", profiles.ADMIN);
    const clusterName = input.derive(["clusterName"], (value) => value.clusterName ?? name);
    this.endpoint = input
      .derive(["endpoint", `nodes ${first} address`], (value) => resolveEndpoint(value, first))
      .apply(({ host, port }) => `https://${withPort(host, port)}`);
    this.caCertificate = authorities["kubernetes-ca"].bundle;
    const kubernetesCa = authorities["kubernetes-ca"];
    const kubeconfigOf = ({ certificate, key }: Pair): pulumi.Output<string> =>
      pulumi
        .all([clusterName, this.endpoint, kubernetesCa.anchors, certificate, key])
        .apply(([name, server, trusted, certificate, key]) =>
          embeddedKubeconfig({ name, server, trusted }, "admin", { certificate, key }),
        );
    this.kubeconfig = kubeconfigOf(admin);
    const lasting = {
      issuer: kubernetesCa.issuer,
      lifetime: pulumi.output(lifetimeOf({ validityDays: profiles.CA_VALIDITY_DAYS })),
    };
    internals.set(this, {
      kubernetesCa,
      forWorkers: (identityOfNode) => ({
        trust,
        // The administrator's certificate is their clock.
        serving: pulumi.output({
          ...{ issuer: kubernetesCa.issuer.certificate, chain: kubernetesCa.servedChain ?? "" },
          ...{ until: firstExpiry([admin]), validityDays: lifetime.validityDays },
        }),
        caKey: kubernetesCa.issuer.key,
        tokenOf: (node) => tokenFor(identityOfNode(node)),
      }),
      issueProviderKubeconfig: () => kubeconfigOf(issue(`${name}/provider`, profiles.ADMIN, lasting, this)),
    });
    this.certificatesExpireAt = firstExpiry(pairs);
    this.clusterId = pulumi.unsecret(seed.apply(derived.clusterId));
    this.fingerprintKey = seed.apply(derived.fingerprintKey);
    this.keyFingerprints = keys.fingerprints;
    this.registerOutputs({ clusterId: this.clusterId, certificatesExpireAt: this.certificatesExpireAt });
  }
}
