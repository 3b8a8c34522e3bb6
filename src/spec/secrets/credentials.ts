// What is plainly a credential, whether or not it was marked as a secret.
import { isMap, PENDING } from "../parse/combinators";

const PRIVATE_KEY_KINDS = ["", "RSA ", "EC ", "OPENSSH ", "ENCRYPTED "];

/** The start of a key in base64, as a kubeconfig holds it. The last characters depend on what follows. */
const ENCODED_KEYS = PRIVATE_KEY_KINDS.map((kind) => btoa(`-----BEGIN ${kind}PRIVATE KEY-----`).slice(0, -4));

/** A `$` starts the name of a variable that holds the credential. */
const FORMS = [
  /-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY/,
  new RegExp(ENCODED_KEYS.join("|")),
  /:\/\/[^\s/:@]*:[^\s/@$][^\s/@]*@/,
  /[?&](sig|signature|x-amz-signature|x-goog-signature)=[^\s&$]/i,
  /\bauthorization["']?[ \t]*[:=][ \t"'[]*(basic|bearer|token) [^\s$]/i,
  // A Corefile's keys and logins.
  /^[ \t]*(aws_access_key[ \t]+\S+|credentials[ \t]+[^\s/]+|secret[ \t]+\S+\.)[ \t]+[^\s{]/m,
];

const NAME = "(?:password|passwd|passphrase|token|secret|psk|(?:api|secret|access|account)[_-]?key|(?<![\\w-])auth)";
const FIELD = new RegExp(`${NAME}$`, "i");
const ASSIGNMENT = new RegExp(`${NAME}["']?[ \\t]*[:=][ \\t]*["']?([^\\s"']{1,16})`, "gi");

/** Whatever these hold is sent to prove who asks. */
const HEADERS = /^(staticPodURLHeader|manifest[-_]url[-_]header|Authorization|X-Api-Key)$/;
const HEADERS_IN_TEXT = /staticPodURLHeader["']?\s*:(?![ \t]*(null|\{\}))/;

/** A switch, a file's path, a variable, or the start of a map. */
const STANDS_FOR_ONE = /^(\s*$|(true|false|yes|no|null)\b|[/$%{[])/i;

function isCredential(text: string, field: string): boolean {
  if (FIELD.test(field) && !STANDS_FOR_ONE.test(text)) return true;
  if (HEADERS_IN_TEXT.test(text) || FORMS.some((form) => form.test(text))) return true;
  return [...text.matchAll(ASSIGNMENT)].some(([, value]) => !STANDS_FOR_ONE.test(value!));
}

/** The value itself if it holds none, and otherwise a copy in which each is pending. */
export function withoutCredentials(value: unknown, field = "", isHeader = false): unknown {
  if (typeof value === "string") return isHeader || isCredential(value, field) ? PENDING : value;
  if (typeof value !== "object" || value === null) return value;
  // Lists of variables and flags have entries of this form.
  const named = isMap(value) && typeof value.name === "string" ? value.name : "";
  const entries = Object.entries(value).map(([key, entry]): [string, unknown] => {
    const name = Array.isArray(value) ? field : key === "value" ? named : key.replace(/^--?/, "");
    return [key, withoutCredentials(entry, name, isHeader || HEADERS.test(name))];
  });
  if (entries.every(([key, entry]) => Object.is(entry, (value as Record<string, unknown>)[key]))) return value;
  return Array.isArray(value) ? entries.map(([, entry]) => entry) : Object.fromEntries(entries);
}

export function holdsCredential(value: unknown): boolean {
  return !Object.is(withoutCredentials(value), value);
}
