// A worker's serving certificate is in no state. The driver issues it, and the host keeps it for as long as it fits.
import { isIP, SocketAddress } from "node:net";
import { BOOTSTRAP_KUBECONFIG, KUBELET_FILES } from "../spec/host-paths";
import { certificatesIn } from "../spec/parse/pem";

export const SERVING_FILES = { certificate: `${KUBELET_FILES}/server.crt`, key: `${KUBELET_FILES}/server.key` };

/** No two workers have these alike, and previews leave them out. */
export const OWN_FILES = [...Object.values(SERVING_FILES), BOOTSTRAP_KUBECONFIG];

export interface ServingTerms {
  issuer: string;
  /** What follows the certificate in its file. */
  chain: string;
  /** When a new one expires. An `up` near that time moves it on, and so renews them all. */
  until: string;
  validityDays: number;
}

const HOUR = 3_600_000;

function canonical(name: string): string {
  return isIP(name) === 6 ? new SocketAddress({ address: name, family: "ipv6" }).address : name;
}

/** `file` is whatever the host has. */
export function stillFits(
  file: string,
  names: string[],
  { issuer, chain, until, validityDays }: ServingTerms,
): boolean {
  try {
    const [own, ...rest] = certificatesIn(file);
    const [from, to] = [Date.parse(own!.validFrom), Date.parse(own!.validTo)];
    const held = own!.subjectAltName!.replace(/DNS:|IP Address:/g, "").split(", ");
    // Pulumi issued those of format 1, for whole days, and perhaps a little before the one that is now their clock.
    const slack = (to - from) % (24 * HOUR) === 0 ? HOUR : 999;
    const listed = (all: string[]): string => [...new Set(all.map(canonical))].sort().join();
    return (
      own!.verify(certificatesIn(issuer)[0]!.publicKey) &&
      own!.issuer === certificatesIn(issuer)[0]!.subject &&
      rest.join() === certificatesIn(chain).join() &&
      listed(held) === listed(names) &&
      to >= Date.parse(until) - slack &&
      to - from < (validityDays * 24 + 1) * HOUR
    );
  } catch {
    return false;
  }
}
