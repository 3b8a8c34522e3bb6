// Values that are no credential by their form. Pulumi marks whatever is made from a secret, and so marks these too.
import { isIP } from "node:net";
import { CHOICES } from "../upstream/constraints";

const WORDS = new Set([...Object.values(CHOICES).flat(), "", "true", "false"]);

/** Such as `50`, `512Mi`, `10%` and `1m30s`. A longer number may be a PIN. */
const AMOUNT = /^-?(\d{1,5}(\.\d{1,3})?([KMGT]i?|[kmhs%]|ms)?)(\d{1,2}[ms]){0,2}$/;
const FEATURE_GATES = /^(\w+=(true|false),?)+$/;
const SYSTEM_PATH = /^\/(dev|etc|home|lib|mnt|opt|run|srv|sys|usr|var)(\/[\w.@+-]+)*\/?$/;

/** An IP address, perhaps with a scheme, a port or a prefix length. */
export function isAddress(value: unknown): boolean {
  if (typeof value !== "string") return false;
  const host = value.replace(/^https?:\/\//, "").replace(/\/\d{0,3}$/, "");
  return isIP(host) > 0 || isIP(host.replace(/:\d{1,5}$/, "").replace(/^\[(.*)\]$/, "$1")) > 0;
}

/** A number, a switch, an amount, one of a field's few words, or a path on the host. */
export function isSetting(value: unknown): boolean {
  if (typeof value !== "string") return true;
  return (
    WORDS.has(value) || [AMOUNT, FEATURE_GATES, SYSTEM_PATH].some((form) => value.length < 1000 && form.test(value))
  );
}

/** Whether these keys lead to what names a Kubernetes object or a part of one. In other maps, `name` may be anything. */
export function isName(keys: (string | number)[]): boolean {
  const [holder, field] = [keys.at(-2), String(keys.at(-1))];
  if (field === "apiVersion" || field === "kind") return true;
  const isStructured = typeof holder === "number" || /^(metadata|\w+Ref)$/.test(holder ?? "");
  return isStructured && /^(name|namespace|image|\$patch)$/.test(field);
}
