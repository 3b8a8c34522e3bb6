import { createPrivateKey, KeyObject, randomBytes, webcrypto } from "node:crypto";
import { isIP } from "node:net";
import * as x509 from "@peculiar/x509";

export interface PemPair {
  certificate: string;
  key: string;
}

export interface Identity {
  user: string;
  groups: string[];
  /** With these it is a server, and otherwise a client. */
  servedNames?: string[];
}

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };

/** A host's clock may be behind this machine's. */
const BACKDATING_MS = 5 * 60_000;

/** A user's own CA may have a key of another kind. */
function algorithmOf(key: KeyObject): { name: string; hash: string; namedCurve?: string } {
  const { kty, crv } = key.export({ format: "jwk" });
  return kty === "RSA" ? { name: "RSASSA-PKCS1-v1_5", hash: ALGORITHM.hash } : { ...ALGORITHM, namedCurve: crv };
}

/** Makes a new key, and a certificate for it. */
export async function issueLeaf(
  ca: PemPair,
  { user, groups, servedNames }: Identity,
  notAfter: Date,
): Promise<PemPair> {
  const caKey = createPrivateKey(ca.key);
  const signingAlgorithm = algorithmOf(caKey);
  const { publicKey, privateKey } = await webcrypto.subtle.generateKey(ALGORITHM, true, ["sign"]);
  // A bare string would be read for escapes.
  const subject = [...groups.map((group) => ({ O: [{ utf8String: group }] })), { CN: [{ utf8String: user }] }];
  const issuer = new x509.X509Certificate(ca.certificate);
  const issuerKeyId = issuer.getExtension(x509.SubjectKeyIdentifierExtension)?.keyId;
  const names = servedNames?.map((value): x509.JsonGeneralName => ({ type: isIP(value) ? "ip" : "dns", value }));
  const certificate = await x509.X509CertificateGenerator.create({
    serialNumber: `01${randomBytes(15).toString("hex")}`,
    subject: new x509.Name(subject),
    issuer: issuer.subjectName,
    notBefore: new Date(Date.now() - BACKDATING_MS),
    notAfter,
    publicKey,
    signingKey: await webcrypto.subtle.importKey(
      "pkcs8",
      caKey.export({ type: "pkcs8", format: "der" }),
      signingAlgorithm,
      false,
      ["sign"],
    ),
    signingAlgorithm,
    extensions: [
      new x509.BasicConstraintsExtension(false, undefined, true),
      new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
      new x509.ExtendedKeyUsageExtension([names ? x509.ExtendedKeyUsage.serverAuth : x509.ExtendedKeyUsage.clientAuth]),
      ...(issuerKeyId ? [new x509.AuthorityKeyIdentifierExtension(issuerKeyId)] : []),
      ...(names ? [new x509.SubjectAlternativeNameExtension(names)] : []),
    ],
  });
  return {
    certificate: `${certificate.toString("pem")}\n`,
    key: KeyObject.from(privateKey).export({ type: "pkcs8", format: "pem" }).toString(),
  };
}
