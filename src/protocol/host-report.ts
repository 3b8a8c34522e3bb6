// What commands report of hosts.
import { X509Certificate } from "node:crypto";
import { kubeletClient } from "../renderers/certificates";
import { shortHash } from "../renderers/format/hashes";
import { certificatesIn } from "../spec/parse/pem";
import { type VerbName, VERBS } from "./verbs";

type Reported = Extract<(typeof VERBS)[VerbName], { reports: unknown }>["reports"][number];

/** Any verb that is given a receipt prints it. The rest are the driver's. */
export type FactName = Reported | "receipt" | "ledger" | `ready.${string}`;

export type Report = Map<FactName, string>;

export const factLine = (name: FactName, value: string): string => `kubestrap-fact:${name}=${value}`;

/** What the user is warned of once the command has ended. */
export const noticesLine = (notices: string[]): string =>
  factLine("notices", Buffer.from(notices.join("\n")).toString("base64"));

/** For a fact in base64. Empty if it is absent. */
export function textOf(report: Report, name: FactName): string {
  return Buffer.from(report.get(name) ?? "", "base64").toString();
}

/** Reads marked lines only, as login scripts print to the same stream. Pulumi's mocks give no output at all. */
export function factsIn(stdout = ""): Report {
  const lines = stdout.matchAll(/kubestrap-fact:([\w.-]+)=([\w+/=-]+)$/gm);
  return new Map([...lines].map(([, name = "", value = ""]) => [name as FactName, value]));
}

/** What `stage` found on a host. */
export interface Facts {
  /** Names the staged generation, and differs on every run. */
  nonce: string;
  isUnclaimed: boolean;
  hasEtcdData: boolean;
  /** The kubelet has no client certificate that it can use. */
  needsCertificate: boolean;
  /** A hash of its certificate, if that does not work. `join` replaces it. */
  unusableHash?: string;
  /** Or if it works, but its CA is no longer the active one. `roll` replaces it. */
  outdatedHash?: string;
  /** The version that a worker's kubelet goes to, if that changes. */
  nextVersion?: string;
}

/** Judged at the time of the report, so that an old report gives the same answer on every later run. */
function isUsable(base64: string, node: string, caBundle: string, reportedAt: number): boolean {
  try {
    const certificate = new X509Certificate(Buffer.from(base64, "base64"));
    return (
      certificate.subject.split("\n").includes(`CN=${kubeletClient(node).commonName}`) &&
      Date.parse(certificate.validTo) > reportedAt * 1000 &&
      certificatesIn(caBundle).some(({ publicKey }) => certificate.verify(publicKey))
    );
  } catch {
    return false;
  }
}

export function parseFacts(stdout: string | undefined, node: string, caBundle: string, issuer = caBundle): Facts {
  const facts = factsIn(stdout);
  const reported = facts.get("kubelet-certificate");
  const isFrom = (cas: string): boolean =>
    Boolean(reported && isUsable(reported, node, cas, Number(facts.get("time"))));
  const needsCertificate = !isFrom(caBundle);
  const hash = reported && shortHash(reported);
  return {
    nonce: facts.get("nonce") ?? "none",
    isUnclaimed: facts.has("unclaimed"),
    hasEtcdData: facts.has("etcd-data"),
    needsCertificate,
    ...(needsCertificate ? { unusableHash: hash } : !isFrom(issuer) && { outdatedHash: hash }),
  };
}
