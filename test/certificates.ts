import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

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

/** The same certificate, signed again to end at once. */
export function expired(cert, issuer) {
  return inFolder({ cert, issuer: issuer.cert + issuer.key }, (openssl) =>
    openssl("x509 -in cert -CA issuer -CAkey issuer -set_serial 2 -days 0").toString(),
  );
}
