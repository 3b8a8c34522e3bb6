// A service may log what it reads, and errors quote its log. So hosts are told which words of their files are secret.
import { filesOf, type Generation } from "../renderers/generation";
import type { ClusterObjects } from "../renderers/objects";
import { toYaml } from "../renderers/serialize";
import { valueAt } from "../spec/documents";
import { isAddress, isSetting } from "../spec/secrets/harmless";
import type { GenerationView, ObjectsView, View } from "./views";

/** A shorter one would match what is no secret. */
const SHORTEST = 6;

/** A password may hold punctuation, so each word counts whole, as the value of a `name=value`, and in its parts. */
function wordsIn(texts: string[]): Set<string> {
  const words = texts.flatMap((text) => text.split(/[\s"'\\]+/));
  return new Set(words.flatMap((word) => [word, word.replace(/^.*?[=:]/, ""), ...word.split(/[,;=:@?&/{}[\]()<>]/)]));
}

/** A line for each word that is rendered only with the secret arguments. Nothing, if there is none. */
function secretWords<T>({ known, open }: View<T, unknown>, textsOf: (rendered: T) => string[]): string | undefined {
  if (!known || known === open) return undefined;
  const shown = wordsIn(open ? textsOf(open) : []);
  const isSecret = (word: string): boolean =>
    word.length >= SHORTEST && !shown.has(word) && !isSetting(word) && !isAddress(word);
  return [...wordsIn(textsOf(known))].filter(isSecret).join("\n") || undefined;
}

/** Rendered without its secret, a file may have no content at all. */
function textsOfFiles(generation: Generation): string[] {
  return filesOf(generation).map(
    ({ content }) => (typeof content !== "object" ? content : content.needs.length === 0 ? content.render() : "") ?? "",
  );
}

function textsOfObjects({ early, late }: ClusterObjects): string[] {
  return [...early, ...late].flatMap((object) =>
    object.kind === "Secret"
      ? Object.values(valueAt(object, "data") as Record<string, string>).map((text) =>
          Buffer.from(text, "base64").toString(),
        )
      : toYaml(object),
  );
}

export function secretWordsOfFiles(view: GenerationView): string | undefined {
  return secretWords(view, textsOfFiles);
}

export function secretWordsOfAddons(view: ObjectsView): string | undefined {
  return secretWords(view, textsOfObjects);
}
