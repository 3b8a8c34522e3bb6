// The keys of each keyring, made here or brought by the user.
import { createHash, createPublicKey } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import * as tls from "@pulumi/tls";
import type { KeyArgs } from "../../args";
import { caCommonName } from "../../renderers/certificates";
import type { PkiInput } from "../../spec/parse/cluster";
import { certificatesIn } from "../../spec/parse/pem";
import {
  type CaName,
  keyIn,
  KEYRING_OPTIONS,
  type KeyringName,
  type Keyrings,
  resolveKeyrings,
} from "../../spec/resolve/keyrings";
import { orIfMocked } from "../engine/mocks";
import { untraced } from "../engine/untraced";
import type { DeferredArgs } from "../inputs/deferred-args";
import { lasting, lastingKey, type Pair, rootAuthority } from "./certificates";
import { encryptionKey } from "./derived-secrets";

type Text = pulumi.Output<string>;

export interface Authority {
  issuer: Pair;
  /** What a server sends after a certificate from the issuer. */
  servedChain?: Text;
  /** Every accepted certificate. */
  bundle: Text;
  /** Those and their chains, which may vouch for servers alone. */
  anchors: Text;
}

/** Hosts keep these. One with no record has only generated keys, which it tells by the prefix. */
function fingerprintOf(origin: "generated" | "given", identity: Text): Text {
  const hash = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 16);
  return pulumi.unsecret(identity.apply((text) => `${origin}-${hash(text)}`));
}

export class Keys {
  /** Tells a key from any other of its name. Each method fills in its keyring's. */
  readonly fingerprints: Record<string, Record<string, Text>> = {};
  private readonly keyrings: Keyrings;

  constructor(
    private readonly prefix: string,
    private readonly input: DeferredArgs<PkiInput>,
    private readonly parent: pulumi.Resource,
  ) {
    this.keyrings = resolveKeyrings(input.immediate);
  }

  authority(ca: CaName): Authority {
    const { active, all } = this.each<Pair & { chain?: Text }>(ca, {
      generated: (name, keyName) => {
        const pair = rootAuthority(name, caCommonName(ca, keyName), this.parent);
        return [pair, pair.certificate];
      },
      given: (keyName) => {
        const certificate = pulumi.unsecret(this.given(ca, keyName, "certificate"));
        const parsed = certificate.apply((pem) => certificatesIn(pem)[0]!);
        const { hasChain } = keyIn(this.input.immediate, ca, keyName);
        const pair = {
          certificate,
          key: pulumi.secret(this.given(ca, keyName, "key")),
          expiresAt: parsed.apply(({ validTo }) => new Date(validTo).toISOString()),
          chain: hasChain ? pulumi.unsecret(this.given(ca, keyName, "chain")) : undefined,
        };
        // A certificate that was reissued for the same key and subject is the same CA.
        return [
          pair,
          parsed.apply(({ subject, publicKey }) => subject + publicKey.export({ type: "spki", format: "pem" })),
        ];
      },
    });
    const bundle = pulumi.concat(...all.map(({ certificate }) => certificate));
    return {
      issuer: active,
      servedChain: active.chain && pulumi.concat(active.certificate, active.chain),
      bundle,
      anchors: pulumi.concat(bundle, ...all.flatMap(({ chain }) => chain ?? [])),
    };
  }

  serviceAccount(): Record<string, Text> {
    const { active, all } = this.each<{ privateKeyPem: Text; publicKeyPem: Text }>("service-account", {
      generated: (name) => {
        // RSA, as some clouds' identity federation takes nothing else.
        const key = untraced(
          () => new tls.PrivateKey(name, { algorithm: "RSA", rsaBits: 2048 }, lasting(name, this.parent)),
        );
        const publicKeyPem = orIfMocked(key.publicKeyPem);
        return [{ privateKeyPem: orIfMocked(key.privateKeyPem), publicKeyPem }, publicKeyPem];
      },
      given: (keyName) => {
        const privateKeyPem = pulumi.secret(this.given("service-account", keyName, "key"));
        const publicKeyPem = pulumi.unsecret(
          privateKeyPem.apply((pem) => createPublicKey(pem).export({ type: "spki", format: "pem" }).toString()),
        );
        return [{ privateKeyPem, publicKeyPem }, publicKeyPem];
      },
    });
    return {
      "service-account.key": active.privateKeyPem,
      "service-account.bundle": pulumi.concat(...all.map(({ publicKeyPem }) => publicKeyPem)),
    };
  }

  encryption(): Record<string, Text> {
    const entry = (keyName: string, key: Text): [[string, Text], Text] => [[`encryption/${keyName}`, key], key];
    const { all } = this.each("encryption", {
      generated: (name, keyName) => entry(keyName, lastingKey(name, this.parent).apply(encryptionKey)),
      given: (keyName) => entry(keyName, pulumi.secret(this.given("encryption", keyName, "key"))),
    });
    // Only its plugin knows which key that is.
    for (const keyName of Object.keys(this.keyrings.encryption.kms ?? {}))
      this.fingerprints.encryption![keyName] = pulumi.output("kms-plugin");
    return Object.fromEntries(all);
  }

  /** Each maker gives a key, and a text that only that key has. */
  private each<T>(
    keyring: KeyringName,
    makers: { generated(resourceName: string, keyName: string): [T, Text]; given(keyName: string): [T, Text] },
  ): { active: T; all: T[] } {
    const { active, keys: names, kms = {} } = this.keyrings[keyring];
    const keys = names.filter((name) => !Object.hasOwn(kms, name));
    const fingerprints: Record<string, Text> = (this.fingerprints[keyring] = {});
    const all = keys.map((keyName) => {
      const { isGiven } = keyIn(this.input.immediate, keyring, keyName);
      const [key, identity] = isGiven
        ? makers.given(keyName)
        : makers.generated(`${this.prefix}/${keyring}/${keyName}`, keyName);
      fingerprints[keyName] = fingerprintOf(isGiven ? "given" : "generated", identity);
      return key;
    });
    return { active: all[keys.indexOf(active)]!, all };
  }

  private given(keyring: KeyringName, keyName: string, field: Exclude<keyof KeyArgs, "kmsSocket">): Text {
    const path = [...KEYRING_OPTIONS[keyring].split("."), "keys", keyName, field];
    return this.input.derive([path.join(" ")], (value) => {
      const text = keyIn(value, keyring, keyName)[field];
      if (text === undefined)
        throw new pulumi.RunError(`${path.join(".")}: is an Output with no value; give one, or leave it out`);
      return text;
    });
  }
}
