import { execFileSync } from "node:child_process";
import { createPrivateKey } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { X509Certificate, X509CertificateGenerator } from "@peculiar/x509";

const KEYS = { ec: "ec -pkeyopt ec_paramgen_curve:P-256", rsa: "rsa:2048" };

function inFolder(files, work) {
  const cwd = mkdtempSync(join(tmpdir(), "kubestrap-"));
  try {
    for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
    const openssl = (words, ...more) => execFileSync("openssl", [...words.split(" "), ...more], { cwd, stdio: "pipe" });
    return work(openssl, (name) => readFileSync(join(cwd, name), "utf8"));
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

/** A certificate and its key, as PEM. With no issuer it signs itself, and with 0 days it is expired within a second. */
export function certificate(subject, { issuer, days = 1, extension, type = "ec" } = {}) {
  return inFolder(issuer ? { issuer: issuer.cert + issuer.key } : {}, (openssl, read) => {
    const request = `req -newkey ${KEYS[type]} -nodes -keyout key`;
    const details = [subject, ...(extension ? ["-addext", extension] : [])];
    if (issuer) {
      openssl(`${request} -out request -subj`, ...details);
      openssl(
        `x509 -req -in request -copy_extensions copy -CA issuer -CAkey issuer -set_serial 1 -days ${days} -out cert`,
      );
    } else {
      openssl(`${request} -x509 -days ${days} -out cert -subj`, ...details);
    }
    return { cert: read("cert"), key: read("key") };
  });
}

export const IS_CA = "basicConstraints=critical,CA:TRUE";

/** The same certificate, signed again to have ended when it began. */
export function expired(cert, issuer) {
  const { notBefore } = new X509Certificate(cert);
  return redated(cert, issuer, notBefore, notBefore);
}

/** The same, for a year of which so many days are left. */
export function aged(cert, issuer, days) {
  const inDays = (count) => new Date(Date.now() + count * 86_400_000);
  return redated(cert, issuer, inDays(days - 365), inDays(days));
}

async function redated(cert, issuer, notBefore, notAfter) {
  const key = createPrivateKey(issuer.key);
  const algorithm = {
    name: key.asymmetricKeyType === "rsa" ? "RSASSA-PKCS1-v1_5" : "ECDSA",
    namedCurve: "P-256",
    hash: "SHA-256",
  };
  const signingKey = await crypto.subtle.importKey(
    "pkcs8",
    key.export({ type: "pkcs8", format: "der" }),
    algorithm,
    false,
    ["sign"],
  );
  const { subjectName, issuerName, publicKey, extensions } = new X509Certificate(cert);
  const fields = { subject: subjectName, issuer: issuerName, publicKey, extensions, notBefore, notAfter };
  return `${await X509CertificateGenerator.create({ ...fields, signingKey, signingAlgorithm: algorithm })}\n`;
}
