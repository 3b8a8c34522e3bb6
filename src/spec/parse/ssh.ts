import {
  integer,
  matching,
  object,
  type Parsed,
  type Parser,
  parser,
  refine,
  secretLine,
  secretText,
  trimmed,
} from "./combinators";
import { tidyLines } from "./pem";

const privateKey = refine(trimmed, (value, place) => {
  const key = tidyLines(value);
  if (key.startsWith("-----BEGIN ENCRYPTED PRIVATE KEY"))
    return place.refuse("is encrypted in a form that Pulumi cannot read; convert it with ssh-keygen -p -f FILE");
  if (/^-----BEGIN [A-Z ]*PRIVATE KEY-----\n[^]+\n-----END [A-Z ]*PRIVATE KEY-----$/.test(key)) return `${key}\n`;
  if (/^(ssh|ecdsa)-/.test(key)) return place.refuse("is a public key; give the private one");
  return place.refuse("must be the text of a key in OpenSSH or PEM form, with its line breaks, and not a file's path");
});

/** Also takes a line of `ssh-keyscan` or `known_hosts`, which starts with the host. */
const hostKey = refine(trimmed, (value, place) => {
  const [, type, key] =
    /^(?:\S+\s+)?(ssh-ed25519|ssh-rsa|ecdsa-sha2-nistp\d+)\s+(AAAA[\w+/=]+)(?:[ \t].*)?$/.exec(value) ?? [];
  if (type === "ssh-rsa")
    return place.refuse("is RSA, which Pulumi's SSH client checks only by SHA-1; give the host's ed25519 key");
  return key
    ? `${type} ${key}`
    : place.refuse("must be one public key, such as the host's /etc/ssh/ssh_host_ed25519_key.pub");
});

/** One from an unset variable is empty. */
const password = refine(secretText, (value) => value || undefined);

/** In OpenSSH's form, the name of the cipher comes first. */
export function isEncrypted(key = ""): boolean {
  const [, base64 = ""] = /^-----BEGIN OPENSSH PRIVATE KEY-----\n([^-]{0,80})/.exec(key) ?? [];
  const start = Buffer.from(base64, "base64").toString("latin1");
  return key.includes("Proc-Type: 4,ENCRYPTED") || (start.startsWith("openssh-key-v1") && !start.includes("\x04none"));
}

const login = {
  port: integer(1, 65535),
  user: matching(/^\S+$/, "a user's name"),
  privateKey,
  passphrase: password,
  password,
  hostKey,
};

const host = matching(
  /^([\w.-]+|[\da-f.]*:[\da-f.]*:[\da-f:.]*)$/i,
  "a name or address alone; the user and port have fields of their own",
);

const fields = {
  ...login,
  sudoPassword: secretLine,
  bastion: object({ ...login, host }),
  waitSeconds: integer(0, 3600),
};

export const nodeSshSchema = object({ ...fields, host });

export type SshSpec = Parsed<typeof nodeSshSchema>;

export const sharedSshSchema: Parser<SshSpec> = object({
  ...fields,
  host: parser<string>((_, place) => place.refuse("would send every node's commands to one host; set it on each node")),
});

export const LACKS_HOST = "is missing; give the name or address to log in to";

const DEFAULTS = { port: 22, user: "root" };

export type ResolvedSsh = SshSpec & { host: string };

export function withSshDefaults(ssh: ResolvedSsh): ResolvedSsh {
  const { user, privateKey, passphrase, bastion } = { ...DEFAULTS, ...ssh };
  const key = bastion?.privateKey || bastion?.password ? {} : { privateKey, passphrase };
  return { ...DEFAULTS, ...ssh, ...(bastion && { bastion: { ...DEFAULTS, user, ...key, ...bastion } }) };
}
