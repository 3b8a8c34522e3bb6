import { list, map, matching, type Parser, parser, refine, text, trimmed } from "./parser";

/** Each value repeats the flag. */
export type Flags = Record<string, string[]>;

const flagValue = matching(/^\P{Cc}*$/u, "free of line breaks and other control characters", text);

const flagValues: Parser<string[]> = parser((value, place) =>
  Array.isArray(value) ? list(flagValue)(value, place) : refine(flagValue, (single) => [single])(value, place),
);

/** `reserved` names the flags that the cluster depends on, each with what to do instead. */
export function flags(reserved: Record<string, string>): Parser<Flags> {
  // Kubernetes takes underscores for dashes.
  const bare = refine(trimmed, (name) => name.replace(/^--?/, "").replaceAll("_", "-"));
  const name = refine(matching(/^[a-z][a-z0-9-]*$/, "a flag's name alone, such as max-pods", bare), (flag, place) =>
    Object.hasOwn(reserved, flag) ? place.refuse(`is set by kubestrap; ${reserved[flag]}`) : flag,
  );
  return map(name, flagValues);
}
