import { createPrivateKey, type X509Certificate } from "node:crypto";
import * as parse from "./combinators";
import type { Parsed, Parser, Place } from "./combinators";
import { valueAt } from "./documents";
import { certificates, certificatesIn, privateKey } from "./pem";

const VALIDITY_DAYS = 365;
const RENEW_BEFORE_DAYS = 120;
const MAX_KEYS = 16;

/** The two flags hold while the texts are pending too. */
export interface KeyInput {
  isGiven: boolean;
  hasChain: boolean;
  key?: string;
  certificate?: string;
  chain?: string;
  kmsSocket?: string;
}

export interface KeyringInput {
  active?: string;
  keys?: Record<string, KeyInput>;
}

type Texts = Pick<KeyInput, "key" | "certificate" | "chain" | "kmsSocket">;

const has = (value: unknown, field: string): boolean => (valueAt(value, field) ?? undefined) !== undefined;

const keyName = parse.matching(
  /^[a-z0-9][a-z0-9-]{0,39}$/,
  "a name of up to 40 lowercase letters, digits and dashes",
  parse.text,
);

function keyring(texts: Parser<Texts>): Parser<KeyringInput> {
  const key: Parser<KeyInput> = (value, place) => ({
    ...texts(value, place),
    isGiven: has(value, "key"),
    hasChain: has(value, "chain"),
  });
  const byName = parse.refine(parse.anyMap, (value, place) =>
    Object.keys(value).length > MAX_KEYS
      ? place.refuse(`holds more than the limit of ${MAX_KEYS} keys; remove old ones`)
      : parse.map(keyName, parse.plain(key))(value, place),
  );
  const fields = parse.object({
    keys: parse.plain(parse.required(byName, "list the keys by name; the first was named initial")),
    active: parse.plain(parse.required(parse.trimmed, "name the key that signs or encrypts")),
  });
  return parse.plain(
    parse.refine(fields, (value, place) => {
      const names = Object.keys(value.keys ?? {});
      if (value.keys && value.active !== undefined && !names.includes(value.active))
        place.at("active").refuse(`is not in keys; ${parse.suggestion(value.active, names)}`);
      return value;
    }),
  );
}

const signs = (issuer: X509Certificate, subject: X509Certificate): boolean =>
  subject.issuer === issuer.subject && subject.verify(issuer.publicKey);

function checkAuthority({ key, certificate, chain }: Texts, place: Place): void {
  const [own, ...more] = certificatesIn(certificate);
  if (!own) return;
  if (more.length > 0) return place.at("certificate").refuse("holds several; put those above the CA's own in chain");
  if (!own.ca) return place.at("certificate").refuse("cannot sign others; give one with CA:TRUE and keyCertSign");
  if (key && !own.checkPrivateKey(createPrivateKey(key))) place.at("key").refuse("is not the key of that certificate");
  const path = [own, ...certificatesIn(chain)];
  if (place.at("chain").isSettled() && !path.every((each, index) => signs(path[index + 1] ?? each, each)))
    place.at("chain").refuse("must lead from the certificate's issuer to a root, in that order");
}

const authority: Parser<Texts> = (value, place) => {
  const texts = parse.object({ key: privateKey, certificate: certificates, chain: certificates })(value, place);
  const isBrought = ["key", "certificate", "chain"].some((field) => has(value, field));
  for (const field of ["key", "certificate"].filter((name) => isBrought && !has(value, name)))
    place.at(field).refuse("is missing; give both the key and the certificate, or neither to have them made");
  checkAuthority(texts ?? {}, place);
  return texts;
};

const encryptionKey = parse.refine(
  parse.matching(/^[A-Za-z0-9+/]{43}=?$/, "32 bytes in base64, as from: openssl rand -base64 32"),
  (text) => Buffer.from(text, "base64").toString("base64"),
);

/** The API server's pod gets the whole folder, so that it finds a socket that was made anew. */
const kmsSocket = parse.plain(
  parse.matching(
    /^(?=.{0,107}$)(?!\/var\/(run|lib|tmp)\/[^/]+$)(\/(?!\.\.?(\/|$))[\w.@+-]+){3,}$/,
    "the path of a socket in a folder of its own, such as /run/kms/plugin.sock",
    parse.refine(parse.trimmed, (path) => path.replace(/^unix:\/\//, "")),
  ),
);

export const encryptionKeyring: Parser<KeyringInput> = keyring((value, place) => {
  if (has(value, "key") && has(value, "kmsSocket")) place.at("key").refuse("is of no use to a KMS plugin; remove it");
  return parse.object({ key: encryptionKey, kmsSocket })(value, place);
});

const fields = parse.object({
  kubernetesCa: keyring(authority),
  etcdCa: keyring(authority),
  frontProxyCa: keyring(authority),
  serviceAccount: keyring(parse.object({ key: privateKey })),
  validityDays: parse.integer(2, 3650),
  renewBeforeDays: parse.integer(1, 3649),
});

export interface Lifetime {
  validityDays: number;
  renewBeforeDays: number;
}

export function lifetimeOf({ validityDays = VALIDITY_DAYS, renewBeforeDays }: Partial<Lifetime> = {}): Lifetime {
  return { validityDays, renewBeforeDays: renewBeforeDays ?? Math.min(RENEW_BEFORE_DAYS, Math.ceil(validityDays / 3)) };
}

export const credentialsSchema = parse.plain(
  parse.refine(fields, (value, place) => {
    const { validityDays, renewBeforeDays } = lifetimeOf(value);
    if (renewBeforeDays >= validityDays && place.at("validityDays").isSettled())
      place.at("renewBeforeDays").refuse("would renew certificates on every run; make it less than validityDays");
    return value;
  }),
);

export interface KeyringsInput {
  pki?: Parsed<typeof credentialsSchema>;
  encryption?: { keyring?: KeyringInput };
}
