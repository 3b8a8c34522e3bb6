// Reads what format 1 left in a stack's state. `components/graph/format-1.ts` has the part of the move that needs Pulumi.
import { valueAt } from "../spec/parse/documents";
import { OWN } from "../spec/validate-node-pool";
import type { HostRecord } from "./host-record";
import { OWN_FILES } from "./serving-pair";

type Inputs = Record<string, unknown>;

/** Its `roll` had only bash's assignments. */
export function recordOfFormat1(stdin: string): HostRecord {
  const valueOf = (name: string): string | undefined =>
    new RegExp(String.raw`^${name}=((?:'[^']*'|\\'|[^'\s])*)$`, "m")
      .exec(stdin)?.[1]!
      .replace(/'([^']*)'|\\(')/g, "$1$2");
  const [cluster = "", node = "", identity = ""] = ["cluster", "node", "identity"].map(valueOf);
  return {
    cluster,
    node,
    identity,
    sudoPassword: valueOf("sudo_password"),
    stateDirectory: valueOf("KUBESTRAP_STATE"),
  };
}

/** Its worker's files had its own name, addresses and credentials, where a pool's have stand-ins or nothing. */
export function workerOfFormat1(name: string, old: Inputs, now: Inputs): Inputs {
  const { secondaryAddress, providerId } = now.host as Inputs;
  const addresses = (host: unknown): string =>
    [
      valueAt(host, "address"),
      ...(secondaryAddress ? [valueAt(host, "secondaryAddress") ?? secondaryAddress] : []),
    ].join();
  const standIns = (text: string): string =>
    text
      .replace(`--hostname-override=${name.split("/").at(-1)}`, `--hostname-override=${OWN.name}`)
      .replace(`--node-ip=${addresses(old.host)}`, `--node-ip=${addresses(OWN)}`)
      .replace(/^providerID: .*\n/m, "");
  const files = Object.entries(old.files ?? {}).filter(([path]) => !OWN_FILES.includes(path));
  return {
    ...{ ...old, servingCertificates: now.servingCertificates },
    host: {
      ...(old.host as Inputs),
      ...(secondaryAddress ? { secondaryAddress } : {}),
      ...(providerId ? { providerId } : {}),
    },
    files: Object.fromEntries(files.map(([path, text]) => [path, standIns(String(text))])),
  };
}
