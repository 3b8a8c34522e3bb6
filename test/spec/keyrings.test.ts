import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { test } from "node:test";
import { PENDING } from "../../src/spec/parse/combinators";
import { certificate, IS_CA } from "../certificates";
import { problemsOf, valid } from "../fixtures";

const root = certificate("/CN=root");
const own = certificate("/CN=own", { issuer: root, extension: IS_CA });
const leaf = certificate("/CN=leaf", { issuer: root });
const OWN = { key: own.key, certificate: own.cert, chain: root.cert };

const pkcs8 = (type, options, more) =>
  generateKeyPairSync(type, options).privateKey.export({ type: "pkcs8", format: "pem", ...more });
const withCa = (fields) => ({ pki: { etcdCa: { active: "own", keys: { own: { ...OWN, ...fields } } } } });
const withSigner = (key) => ({ pki: { serviceAccount: { active: "a", keys: { a: { key } } } } });
const withKeys = (keys, active = "a") => ({ encryption: { keyring: { active, keys } } });

const REFUSED = {
  "an active key that is not there": [
    withKeys({ next: {} }, "nxt"),
    /keyring.active: is not in keys; did you mean next/,
  ],
  "a key's name that is no plain word": [withKeys({ a: {}, "B C": {} }), /must be a name of up to 40/],
  "keys that are an Output": [withKeys(PENDING), /keyring.keys: decides which resources exist/],
  "too many keys": [
    withKeys(Object.fromEntries([..."abcdefghijklmnopq"].map((name) => [name, {}]))),
    /limit of 16 keys/,
  ],
  "a short encryption key": [withKeys({ a: { key: "aHVudGVyMg==" } }), /keys.a.key: must be 32 bytes in base64/],
  "a CA without its key": [withCa({ key: undefined }), /own.key: is missing; give both/],
  "another's key": [withCa({ key: root.key }), /own.key: is not the key of that certificate/],
  "a leaf as a CA": [withCa({ key: leaf.key, certificate: leaf.cert }), /own.certificate: cannot sign others/],
  "a chain within the certificate": [withCa({ certificate: own.cert + root.cert }), /put those above .* in chain/],
  "an intermediate with no chain": [withCa({ chain: undefined }), /own.chain: must lead .* to a root/],
  "another's chain": [withCa({ chain: certificate("/CN=root").cert }), /own.chain: must lead .* to a root/],
  "a file's path": [withCa({ key: "./ca.key" }), /own.key: .* not a file's path/],
  "a key with a passphrase": [
    withSigner(pkcs8("ec", { namedCurve: "P-256" }, { cipher: "aes-256-cbc", passphrase: "hunter2" })),
    /must be the text of an unencrypted private key/,
  ],
  "a key that Kubernetes cannot use": [withSigner(pkcs8("ed25519")), /must be RSA of 2048 bits or more/],
  "renewal on every run": [{ pki: { validityDays: 30, renewBeforeDays: 30 } }, /would renew certificates on every run/],
};

for (const [title, [args, expected]] of Object.entries(REFUSED)) {
  test(`${title} is refused, and no key is quoted`, () => {
    const problems = problemsOf(args).join("\n");
    assert.match(problems, expected);
    assert.doesNotMatch(problems, /aHVudGVyMg|[A-Za-z0-9+/]{40}/);
  });
}

test("PEM gives the same result however it was pasted", () => {
  const pastings = [
    (text) => text.replaceAll("\n", "\r\n"),
    (text) => text.replaceAll("\n", "\\n"),
    (text) => `\uFEFF\n${text.replace(/^/gm, "    ")}`,
    (text) => `Bag Attributes\n  friendlyName: own\n${text.trim()}`,
  ];
  for (const paste of pastings) {
    const pasted = Object.fromEntries(Object.entries(OWN).map(([field, text]) => [field, paste(text)]));
    assert.deepEqual(valid(withCa(pasted)).pki, valid(withCa()).pki);
  }
});
