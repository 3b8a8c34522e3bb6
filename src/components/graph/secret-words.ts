// A service may log what it reads, and errors quote its log. So hosts are told which words of their files are secret.
import { toYaml } from "../../renderers/format/serialize";
import { filesOf, type Generation } from "../../renderers/generation";
import type { ClusterObjects } from "../../renderers/objects";
import { valueAt } from "../../spec/parse/documents";
import { isAddress, isSetting } from "../../spec/secrets/harmless";
import type { GenerationView, ObjectsView } from "../preview/partial-render";

/** A shorter one would match what is no secret. */
const SHORTEST = 6;

/** A password may hold punctuation, so each word counts whole, as the value of a `name=value`, and in its parts. */
function wordsIn(texts: string[]): Set<string> {
  const words = texts.flatMap((text) => text.split(/[\s"'\\]+/));
  return new Set(words.flatMap((word) => [word, word.replace(/^.*?[=:]/, ""), ...word.split(/[,;=:@?&/{}[\]()<>]/)]));
}

/** A line for each word that `all` has and `open` has not. Nothing, if there is none. */
function secretWords(all: string[], open: string[]): string | undefined {
  const shown = wordsIn(open);
  const isSecret = (word: string): boolean =>
    word.length >= SHORTEST && !shown.has(word) && !isSetting(word) && !isAddress(word);
  return [...wordsIn(all)].filter(isSecret).join("\n") || undefined;
}

/** Rendered without its secret, a file may have no content at all. */
function textsOfFiles(generation: Generation): string[] {
  return filesOf(generation).map(
    ({ content }) => (typeof content !== "object" ? content : content.needs.length === 0 ? content.render() : "") ?? "",
  );
}

function textsOfSecrets({ early, late }: ClusterObjects): string[] {
  return [...early, ...late]
    .filter(({ kind }) => kind === "Secret")
    .flatMap((secret) => Object.values(valueAt(secret, "data") as Record<string, string>))
    .map((text) => Buffer.from(text, "base64").toString());
}

export function secretWordsOfFiles({ known, open }: GenerationView): string | undefined {
  return known && known !== open ? secretWords(textsOfFiles(known), open ? textsOfFiles(open) : []) : undefined;
}

export function secretWordsOfAddons({ known, open }: ObjectsView): string | undefined {
  return known && known !== open ? secretWords(textsOfSecrets(known), open ? [toYaml(open)] : []) : undefined;
}
