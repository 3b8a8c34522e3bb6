// `kubestrap kubeconfig`: signs a short-lived client certificate with the CA in the stack. It dials no host.
import { parse } from "yaml";
import { type Identity, issueLeaf, type PemPair } from "../../driver/leaf-certificate";
import { embeddedKubeconfig } from "../../renderers/format/kubeconfig";
import { list, matching, Place, refine, required, suggestion } from "../../spec/parse/combinators";
import { refuseOptions } from "../options";
import { exportStack, type Resource, resourcesIn } from "../stack-state";
import { parseUrn } from "../urn";

export interface KubeconfigOptions {
  user?: string;
  group?: string[];
  ttl?: string;
  cluster?: string;
  stack?: string;
  cwd?: string;
}

interface Request extends Identity {
  seconds: number;
}

interface Access {
  name: string;
  server: string;
  trusted: string;
  issuer: PemPair;
}

const SECONDS_IN: Record<string, number> = { m: 60, h: 3600, d: 86400 };
const MAX_DAYS = 30;

const subjectName = refine(
  matching(/^[^\p{Cc}\p{Surrogate}]{1,256}$/u, "one line of 1 to 256 characters"),
  (name, place) =>
    name.startsWith("system:")
      ? place.refuse("is one of Kubernetes' own names; use another, and give it a role")
      : name,
);

const lifetime = refine(matching(/^(\d{1,6} ?[mhd] ?){1,3}$/i, "a time such as 30m, 8h or 7d"), (text, place) => {
  const parts = [...text.toLowerCase().matchAll(/(\d+) ?([mhd])/g)];
  const seconds = parts.reduce((sum, [, amount, unit]) => sum + Number(amount) * SECONDS_IN[unit!]!, 0);
  return seconds > 0 && seconds <= MAX_DAYS * SECONDS_IN.d!
    ? seconds
    : place.refuse(`must be from 1m to ${MAX_DAYS}d, as a certificate cannot be revoked`);
});

export function requestFrom({ user, group = [], ttl = "8h" }: KubeconfigOptions): Request {
  const root = new Place();
  const request = {
    user: required(subjectName, "give the name that the audit log should show")(user, root.at("--user")),
    groups: list(subjectName)(group, root.at("--group")),
    seconds: lifetime(ttl, root.at("--ttl")),
  };
  refuseOptions(root);
  return request as Request;
}

function chooseCluster(resources: Resource[], wanted?: string): Resource {
  const clusters = resources.filter(({ urn }) => parseUrn(urn).types.at(-1) === "kubestrap:index:Cluster");
  const names = clusters.map(({ urn }) => parseUrn(urn).name);
  if (clusters.length === 0) throw new Error("This stack has no cluster. Choose another with --stack.");
  if (wanted === undefined && clusters.length > 1) throw new Error(`Choose one with --cluster: ${names.join(", ")}`);
  const cluster = clusters[wanted === undefined ? 0 : names.indexOf(wanted)];
  if (!cluster) throw new Error(`--cluster: unknown cluster; ${suggestion(wanted!, names)}`);
  return cluster;
}

export function accessTo(resources: Resource[], wanted?: string): Access {
  const { urn, outputs } = chooseCluster(resources, wanted);
  const pki = resources.find(
    ({ parent, urn: child }) => parent === urn && parseUrn(child).types.at(-1) === "kubestrap:index:ClusterPki",
  );
  // Whichever key of the keyring is active has signed the administrator's certificate.
  const isAdmin = (resource: Resource): boolean => parseUrn(resource.urn).name === `${parseUrn(urn).name}/admin`;
  const { caCertPem: certificate, caPrivateKeyPem: key } =
    resources.find((resource) => resource.parent === pki?.urn && resource.inputs?.caCertPem && isAdmin(resource))
      ?.inputs ?? {};
  if (!outputs?.kubeconfig || !certificate || !key) throw new Error("This cluster is not up yet. Run pulumi up.");
  const [{ name, cluster }] = parse(outputs.kubeconfig).clusters;
  const trusted = Buffer.from(cluster["certificate-authority-data"], "base64").toString();
  return { name, server: cluster.server, trusted, issuer: { certificate, key } };
}

export async function runKubeconfig(options: KubeconfigOptions): Promise<number> {
  const request = requestFrom(options);
  const resources = resourcesIn(await exportStack(options.stack, options.cwd));
  const { name, server, trusted, issuer } = accessTo(resources, options.cluster);
  const notAfter = new Date(Date.now() + request.seconds * 1000);
  const client = await issueLeaf(issuer, request, notAfter);
  process.stdout.write(embeddedKubeconfig({ name, server, trusted }, request.user, client));
  console.error(`Valid until ${notAfter.toISOString().replace(/\.\d+/, "")}.`);
  return 0;
}
