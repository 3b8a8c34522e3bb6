import { TaintEffect } from "../../args";
import { DNS_NAME } from "../addresses";
import { list, map, matching, object, oneOf, type Parser, refine, required, text } from "./combinators";

const NAME = "[A-Za-z0-9]([\\w.-]{0,61}[A-Za-z0-9])?";
const NAME_RULE = "up to 63 letters, digits, dashes, underscores and dots, with a letter or digit at each end";

// A node's name is also the value of the hostname label, hence 63 characters.
export const resourceName: Parser<string> = matching(
  new RegExp(`^(?=.{1,63}$)${DNS_NAME}$`),
  "a name of up to 63 lowercase letters, digits, dashes and dots, with a letter or digit at each end",
  text,
);

const key = refine(
  matching(new RegExp(`^((?=.{1,253}/)${DNS_NAME}/)?${NAME}$`), `${NAME_RULE}, after an optional DNS name and slash`),
  (value, place) =>
    value.startsWith("kubestrap/")
      ? place.refuse("has the prefix that kubestrap keeps for itself; use another")
      : value,
);

const value = matching(new RegExp(`^(${NAME})?$`), `empty, or ${NAME_RULE}`);

const taint = object({
  key: required(key, "name the taint"),
  value,
  effect: required(oneOf(Object.values(TaintEffect)), "give NoSchedule, PreferNoSchedule or NoExecute"),
});

const labelKey = refine(key, (name, place) =>
  /^(beta\.)?kubernetes\.io\/(hostname|os|arch)$/.test(name) ? place.refuse("is set by the kubelet; remove it") : name,
);

export const labels: Parser<Record<string, string>> = map(labelKey, value);

export const annotations: Parser<Record<string, string>> = refine(map(key, text), (entries, place) =>
  Buffer.byteLength(JSON.stringify(entries)) > 128 << 10
    ? place.refuse("are larger than the limit of 128 KiB; shorten them")
    : entries,
);

/** In the form that the kubelet and kubectl take: `key=value:Effect`. */
export const taints: Parser<string[]> = refine(list(taint), (entries, place) => {
  const identities = new Set(entries.map((entry) => `${entry.key}:${entry.effect}`));
  if (place.isSettled() && identities.size < entries.length)
    return place.refuse("repeat a key with the same effect; keep one");
  return entries.map((entry) => `${entry.key}${entry.value ? `=${entry.value}` : ""}:${entry.effect}`);
});
