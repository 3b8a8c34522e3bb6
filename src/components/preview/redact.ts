// Hides secrets in what previews show. Pulumi takes a changed secret for unchanged, so each becomes a fingerprint.
import * as pulumi from "@pulumi/pulumi";
import { diffLines } from "diff";
import { fingerprint } from "../../renderers/format/hashes";

/** Beyond this many differing lines, comparing takes too long, and the whole text is masked. */
const MAX_EDITS = 1000;

function mask(key: string, secret: string): string {
  return `secret, fingerprint ${fingerprint(key, secret)}`;
}

/** Keeps only those lines that `open`, the same text made without any secret, has too. */
export function maskLines(key: string, text: string, open?: string): string {
  const runs = open === undefined ? undefined : diffLines(open, text, { maxEditLength: MAX_EDITS });
  if (!runs) return mask(key, text);
  return runs
    .filter(({ removed }) => !removed)
    .map(({ added, value }) => (added ? `${/^ */.exec(value)![0]}${mask(key, value)}\n` : value))
    .join("");
}

/** A text that state may hold in plain. `open` is absent if the text exists only with a secret. */
export async function masked(
  key: pulumi.Output<string>,
  text: pulumi.Input<string>,
  open?: string | pulumi.Output<string>,
): Promise<pulumi.Input<string>> {
  if (typeof text === "string" && text === open) return text;
  const isOpen = pulumi.Output.isInstance(open) ? !(await pulumi.isSecret(open)) : open !== undefined;
  if (isOpen && text === open) return text;
  return pulumi.unsecret(pulumi.all([key, text, isOpen ? open : undefined]).apply((values) => maskLines(...values)));
}

export type Texts = Record<string, string>;

export function maskedEach(
  key: pulumi.Output<string>,
  texts: Texts,
  open: Texts = {},
): Record<string, Promise<pulumi.Input<string>>> {
  return Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, masked(key, text, open[name])]));
}

/** Unknown in a preview, like `source`, and never a secret. */
export function unknownLike(source: pulumi.Output<unknown>): pulumi.Output<string> {
  return pulumi.unsecret(source.apply(() => ""));
}
