/** Named keys, of which one signs or encrypts, and all are accepted. Names are part of the names of Pulumi resources. */
export interface Keyring {
  active: string;
  keys: string[];
}

export const CA_NAMES = ["kubernetes-ca", "etcd-ca", "front-proxy-ca"] as const;
export type CaName = (typeof CA_NAMES)[number];

export type Keyrings = Record<CaName | "service-account" | "encryption", Keyring>;

const INITIAL: Keyring = { active: "initial", keys: ["initial"] };

export const KEYRINGS: Keyrings = {
  "kubernetes-ca": INITIAL,
  "etcd-ca": INITIAL,
  "front-proxy-ca": INITIAL,
  "service-account": INITIAL,
  encryption: INITIAL,
};

export function activeFirst({ active, keys }: Keyring): string[] {
  return [active, ...keys.filter((key) => key !== active)];
}
