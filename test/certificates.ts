import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A certificate and its key, as PEM. With no issuer it signs itself, and with 0 days it is expired within a second. */
export function certificate(subject, { issuer, days = 1, extension } = {}) {
  const cwd = mkdtempSync(join(tmpdir(), "kubestrap-"));
  const openssl = (words, ...more) => execFileSync("openssl", [...words.split(" "), ...more], { cwd, stdio: "pipe" });
  try {
    const request = "req -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key";
    if (issuer) {
      writeFileSync(join(cwd, "issuer"), issuer.cert + issuer.key);
      openssl(`${request} -out request -subj`, subject);
      openssl(`x509 -req -in request -CA issuer -CAkey issuer -set_serial 1 -days ${days} -out cert`);
    } else {
      openssl(`${request} -x509 -days ${days} -out cert -subj`, subject, ...(extension ? ["-addext", extension] : []));
    }
    return { cert: readFileSync(join(cwd, "cert"), "utf8"), key: readFileSync(join(cwd, "key"), "utf8") };
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
