import type { KeyInput, KeyringInput, KeyringsInput } from "../parse/pki";

/** Named keys, of which one signs or encrypts, and all are accepted. Names are part of the names of Pulumi resources. */
export interface Keyring {
  active: string;
  /** Sorted, so that activating a key changes no bundle. */
  keys: string[];
  hasChain: boolean;
  /** The sockets of the keys that KMS plugins hold, if there are any. */
  kms?: Record<string, string>;
}

export const CA_NAMES = ["kubernetes-ca", "etcd-ca", "front-proxy-ca"] as const;
export type CaName = (typeof CA_NAMES)[number];

/** Where each keyring is in the arguments. Hosts know it by this path. */
export const KEYRING_OPTIONS = {
  "kubernetes-ca": "pki.kubernetesCa",
  "etcd-ca": "pki.etcdCa",
  "front-proxy-ca": "pki.frontProxyCa",
  "service-account": "pki.serviceAccount",
  encryption: "encryption.keyring",
} as const;

export type KeyringName = keyof typeof KEYRING_OPTIONS;
export const KEYRING_NAMES = Object.keys(KEYRING_OPTIONS) as KeyringName[];

export type Keyrings = Record<KeyringName, Keyring>;

export const INITIAL_KEY = "initial";

function keyringIn({ pki, encryption }: KeyringsInput, name: KeyringName): Required<KeyringInput> {
  const given = {
    "kubernetes-ca": pki?.kubernetesCa,
    "etcd-ca": pki?.etcdCa,
    "front-proxy-ca": pki?.frontProxyCa,
    "service-account": pki?.serviceAccount,
    encryption: encryption?.keyring,
  }[name];
  return { active: INITIAL_KEY, keys: { [INITIAL_KEY]: { isGiven: false, hasChain: false } }, ...given };
}

export function keyIn(input: KeyringsInput, keyring: KeyringName, name: string): KeyInput {
  return keyringIn(input, keyring).keys[name]!;
}

export function resolveKeyrings(input: KeyringsInput): Keyrings {
  const entries = KEYRING_NAMES.map((name) => {
    const { active, keys } = keyringIn(input, name);
    const sockets = Object.entries(keys).flatMap(([key, { kmsSocket }]) => (kmsSocket ? [[key, kmsSocket]] : []));
    const kms = sockets.length > 0 && { kms: Object.fromEntries(sockets) };
    return [
      name,
      { active, keys: Object.keys(keys).sort(), hasChain: Object.values(keys).some((key) => key.hasChain), ...kms },
    ];
  });
  return Object.fromEntries(entries);
}

export function activeFirst({ active, keys }: Keyring): string[] {
  return [active, ...keys.filter((key) => key !== active)];
}

/** Nothing for a keyring that was never rotated, so that what depends on this is as it is without one. */
export function unlessInitial(keys: string[]): string | undefined {
  return keys.join() === INITIAL_KEY ? undefined : keys.join(" ");
}
