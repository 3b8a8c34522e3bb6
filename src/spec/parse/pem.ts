// Keys and certificates that users bring. Each is written out anew, as the tls provider overlooks a change to untidy PEM.
import { createPrivateKey, type KeyObject, X509Certificate } from "node:crypto";
import { type Parser, refine, trimmed } from "./combinators";

const MAX_BYTES = 64 << 10;
const CURVES = ["prime256v1", "secp384r1", "secp521r1"];

/** PEM arrives with Windows line ends, indented, or with `\n` spelled out by a CI system's variables. */
export function tidyLines(text: string): string {
  const lines = text.split(/\r?\n|(?:\\r)?\\n/).map((line) => line.trim());
  return lines.join("\n").trim();
}

/** Pulumi's mocks give no PEM, and so no certificates. */
export function certificatesIn(pem = ""): X509Certificate[] {
  return (pem.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? []).map(
    (block) => new X509Certificate(block),
  );
}

function pem<T>(read: (text: string) => T | undefined, expectation: string): Parser<T> {
  return refine(trimmed, (text, place) => {
    if (text.length > MAX_BYTES) return place.refuse(`is longer than the limit of 64 KiB; give ${expectation}`);
    const refuse = (): undefined => place.refuse(`must be ${expectation} in PEM form, and not a file's path`);
    try {
      return read(tidyLines(text)) ?? refuse();
    } catch {
      return refuse();
    }
  });
}

function isStrong({ asymmetricKeyType: type, asymmetricKeyDetails: details }: KeyObject): boolean {
  return type === "rsa" ? details!.modulusLength! >= 2048 : CURVES.includes(details?.namedCurve ?? "");
}

export const privateKey: Parser<string> = refine(
  pem((key) => createPrivateKey({ key, passphrase: "" }), "the text of an unencrypted private key"),
  (key, place) =>
    isStrong(key)
      ? key.export({ type: "pkcs8", format: "pem" }).toString()
      : place.refuse("must be RSA of 2048 bits or more, or ECDSA on P-256, P-384 or P-521"),
);

export const certificates: Parser<string> = pem(
  (text) => certificatesIn(text).join("") || undefined,
  "the text of a certificate",
);
