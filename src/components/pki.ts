import * as pulumi from "@pulumi/pulumi";
import * as tls from "@pulumi/tls";
import * as profiles from "../renderers/certificates";
import { embeddedKubeconfig } from "../renderers/kubeconfig";
import type { ClusterPkiArgs } from "../spec/args";
import { CA_NAMES, type CaName, KEYRINGS } from "../spec/keyring";
import { identityOf, resolveEndpoint, resolveIdentity, resolveNetwork, resolveShape } from "../spec/resolve";
import { validatePki } from "../spec/validate";
import { Arguments } from "./arguments";
import { type Authority, authority, ellipticKey, issue, type Pair } from "./certificate";
import * as derived from "./derived-secrets";
import { untraced } from "./untraced";

type Credentials = Record<string, pulumi.Output<string>>;

function named(name: string, { certificate, key }: Pair): Credentials {
  return { [`${name}.crt`]: certificate, [`${name}.key`]: key };
}

function serviceAccountKeys(prefix: string, parent: pulumi.Resource): Credentials {
  const { active, keys } = KEYRINGS["service-account"];
  // RSA, as some clouds' identity federation takes nothing else.
  const pairs = keys.map((key) =>
    untraced(
      () => new tls.PrivateKey(`${prefix}/service-account/${key}`, { algorithm: "RSA", rsaBits: 2048 }, { parent }),
    ),
  );
  return {
    "service-account.key": pairs[keys.indexOf(active)]!.privateKeyPem,
    "service-account.bundle": pulumi.concat(...pairs.map(({ publicKeyPem }) => publicKeyPem)),
  };
}

function encryptionKeys(prefix: string, parent: pulumi.Resource): Credentials {
  const entries = KEYRINGS.encryption.keys.map((key) => [
    `encryption/${key}`,
    ellipticKey(`${prefix}/encryption/${key}`, parent).privateKeyPem.apply(derived.encryptionKey),
  ]);
  return Object.fromEntries(entries);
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
  /** What each node needs and no more, by node and then by name. See docs/security.md. */
  readonly credentials: Record<string, Record<string, pulumi.Output<string>>>;
  /** Keys the fingerprints that stand for secrets in previews. A secret. */
  readonly fingerprintKey: pulumi.Output<string>;

  constructor(name: string, args: ClusterPkiArgs, opts?: pulumi.ComponentResourceOptions) {
    const input = new Arguments(`ClusterPki "${name}"`, args, validatePki);
    super("kubestrap:index:ClusterPki", name, {}, opts);
    const { controlPlanes, workers } = resolveShape(input.immediate);

    const seed = ellipticKey(`${name}/seed`, this).privateKeyPem;
    const entries = CA_NAMES.map((ca) => [ca, authority(name, ca, KEYRINGS[ca], this)]);
    const authorities: Record<CaName, Authority> = Object.fromEntries(entries);
    const pairs = CA_NAMES.map((ca) => authorities[ca].issuer);
    const leaf = (path: string, profile: profiles.Leaf, hosts?: pulumi.Output<string[]>): Pair => {
      pairs.push(issue(`${name}/${path}`, profile, authorities[profile.ca].issuer, this, hosts));
      return pairs.at(-1)!;
    };
    const ownNames = (node: string): pulumi.Output<string[]> =>
      input.derive([args.nodes[node]!.address], (value) => [node, resolveIdentity(value, node).address]);
    const kubeletNames = (node: string): pulumi.Output<string[]> => {
      const secondary = input.derive(
        [args.nodes[node]!.secondaryAddress],
        (value) => resolveIdentity(value, node).secondaryAddress ?? [],
      );
      return pulumi.all([ownNames(node), secondary]).apply((lists) => lists.flat());
    };
    const everyNode = (node: string): Credentials => ({
      "kubernetes-ca.bundle": authorities["kubernetes-ca"].bundle,
      ...named("kubelet-server", leaf(`${node}/kubelet-server`, profiles.kubeletServer(node), kubeletNames(node))),
    });

    const shared: Credentials = Object.assign(
      {
        "etcd-ca.bundle": authorities["etcd-ca"].bundle,
        "front-proxy-ca.bundle": authorities["front-proxy-ca"].bundle,
      },
      named("kubernetes-ca", authorities["kubernetes-ca"].issuer),
      serviceAccountKeys(name, this),
      encryptionKeys(name, this),
      ...Object.entries(profiles.SHARED_LEAVES).map(([path, profile]) => named(path, leaf(path, profile))),
    );
    const apiNames = input.derive([args.endpoint, args.extraSans, args.network], (value) => [
      ...(value.extraSans ?? []),
      ...profiles.apiServiceNames(resolveNetwork(value)),
      ...(value.endpoint ? [value.endpoint.host] : []),
    ]);
    const controlPlane = (node: string): Credentials => {
      const localNames = ownNames(node).apply((names) => [...names, ...profiles.LOOPBACK]);
      const servedNames = pulumi.all([localNames, apiNames]).apply((lists) => lists.flat());
      return {
        ...everyNode(node),
        ...shared,
        ...named("apiserver", leaf(`${node}/apiserver`, profiles.API_SERVER, servedNames)),
        ...named("etcd", leaf(`${node}/etcd`, profiles.etcdMember(node), localNames)),
        ...named("kubelet-client", leaf(`${node}/kubelet-client`, profiles.kubeletClient(node))),
      };
    };
    const worker = (node: string): Credentials => {
      const identity = input.derive([args.nodes[node]!.address], (value) => identityOf(resolveIdentity(value, node)));
      const token = pulumi.all([seed, identity]).apply((values) => derived.bootstrapToken(...values));
      return { ...everyNode(node), "bootstrap-token": token };
    };
    this.credentials = Object.fromEntries([
      ...controlPlanes.map((node) => [node, controlPlane(node)]),
      ...workers.map((node) => [node, worker(node)]),
    ]);

    const admin = leaf("admin", profiles.ADMIN);
    const clusterName = input.derive([args.clusterName], (value) => value.clusterName ?? name);
    const endpointInputs = [args.endpoint, args.nodes[controlPlanes[0]!]!.address];
    this.endpoint = input.derive(endpointInputs, resolveEndpoint).apply(({ host, port }) => `https://${host}:${port}`);
    this.caCertificate = authorities["kubernetes-ca"].bundle;
    this.kubeconfig = pulumi
      .all([clusterName, this.endpoint, this.caCertificate, admin.certificate, admin.key])
      .apply(([name, server, trusted, certificate, key]) =>
        embeddedKubeconfig({ name, server, trusted }, "admin", { certificate, key }),
      );
    this.certificatesExpireAt = pulumi
      .all(pairs.map(({ expiresAt }) => expiresAt))
      .apply((times) => new Date(Math.min(...times.map(Date.parse))).toISOString());
    this.clusterId = pulumi.unsecret(seed.apply(derived.clusterId));
    this.fingerprintKey = seed.apply(derived.fingerprintKey);
    this.registerOutputs({ clusterId: this.clusterId, certificatesExpireAt: this.certificatesExpireAt });
  }
}
