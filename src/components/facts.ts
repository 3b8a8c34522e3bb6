// What commands report of hosts.
import { X509Certificate } from "node:crypto";
import { kubeletClient } from "../renderers/certificates";
import { certificatesIn } from "./binding";

/** Reads marked lines only, as login scripts print to the same stream. Pulumi's mocks give no output at all. */
export function factsIn(stdout = ""): Map<string, string> {
  const lines = stdout.matchAll(/kubestrap-fact:([\w.-]+)=([\w+/=-]+)$/gm);
  return new Map([...lines].map(([, name = "", value = ""]) => [name, value]));
}

/** What `stage` found on a host. */
export interface Facts {
  /** Names the staged generation, and differs on every run. */
  nonce: string;
  hasEtcdData: boolean;
  /** The kubelet has no client certificate that it can use. */
  needsCertificate: boolean;
  /** The one that it has instead, as the host reported it. */
  unusableCertificate?: string;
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

export function parseFacts(stdout: string | undefined, node: string, caBundle: string): Facts {
  const facts = factsIn(stdout);
  const certificate = facts.get("kubelet-certificate");
  const needsCertificate = !certificate || !isUsable(certificate, node, caBundle, Number(facts.get("time")));
  return {
    nonce: facts.get("nonce") ?? "none",
    hasEtcdData: facts.has("etcd-data"),
    needsCertificate,
    unusableCertificate: needsCertificate ? certificate : undefined,
  };
}
