// Pulumi's SSH client reads more forms of key than ssh2 does.
import { createPrivateKey, type KeyObject } from "node:crypto";

function sized(...parts: (Buffer | string)[]): Buffer {
  const withLength = (part: Buffer | string): Buffer[] => {
    const length = Buffer.alloc(4);
    length.writeUInt32BE(Buffer.byteLength(part));
    return [length, Buffer.from(part)];
  };
  return Buffer.concat(parts.flatMap(withLength));
}

/** As OpenSSH's PROTOCOL.key lays it out, with no cipher. */
function ed25519InOpenSshForm(key: KeyObject): string {
  const { x, d } = key.export({ format: "jwk" });
  const [point, seed] = [Buffer.from(x!, "base64url"), Buffer.from(d!, "base64url")];
  const publicPart = sized("ssh-ed25519", point);
  const [checks, count, padding] = [Buffer.alloc(8), Buffer.of(0, 0, 0, 1), Buffer.of(1, 2, 3, 4, 5)];
  const privatePart = Buffer.concat([checks, publicPart, sized(Buffer.concat([seed, point]), ""), padding]);
  const whole = [Buffer.from("openssh-key-v1\0"), sized("none", "none", ""), count, sized(publicPart, privatePart)];
  return `-----BEGIN OPENSSH PRIVATE KEY-----\n${Buffer.concat(whole).toString("base64")}\n-----END OPENSSH PRIVATE KEY-----`;
}

/** The same key in a form that ssh2 reads. */
export function keyForSsh2(text: string, passphrase?: string): string {
  if (/^-----BEGIN (OPENSSH|DSA) /.test(text)) return text;
  const key = createPrivateKey({ key: text, passphrase });
  if (key.asymmetricKeyType === "ed25519") return ed25519InOpenSshForm(key);
  return String(key.export({ format: "pem", type: key.asymmetricKeyType === "rsa" ? "pkcs1" : "sec1" }));
}
