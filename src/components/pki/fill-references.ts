// Gives a generation's references their values.
import * as pulumi from "@pulumi/pulumi";
import { filesOf, type Generation } from "../../renderers/generation";
import type { File, Reference } from "../../renderers/service";
import { certificatesIn } from "../../spec/parse/pem";
import type { References } from "./credentials";

/** Waits once for each value, and not for each file: Outputs are most of a large program's time and memory. */
export function withContents<R>(files: File[], values: References, use: (texts: string[]) => R): pulumi.Output<R> {
  const names = [...new Set(files.flatMap(({ content }) => (typeof content === "string" ? [] : content.needs)))];
  const result = pulumi.all(names.map((name) => values[name]!)).apply((needed) => {
    const valueOf = (name: string): string => needed[names.indexOf(name)]!;
    return use(
      files.map(({ content }) =>
        typeof content === "string" ? content : content.render(...content.needs.map(valueOf)),
      ),
    );
  });
  return result as pulumi.Output<R>;
}

export function shownAs({ content }: File): Reference["shownAs"] {
  return typeof content === "string" ? "text" : content.shownAs;
}

export function bindContents(
  generation: Generation,
  values: References,
): pulumi.Output<{ contents: Record<string, string>; issuedAt: number }> {
  const files = filesOf(generation);
  return withContents(files, values, (texts) => {
    const certificates = files.flatMap((file, index) =>
      shownAs(file) === "certificate" ? certificatesIn(texts[index]) : [],
    );
    return {
      contents: Object.fromEntries(files.map(({ path }, index) => [path, texts[index]!])),
      issuedAt: Math.max(0, ...certificates.map(({ validFrom }) => Date.parse(validFrom) / 1000)),
    };
  });
}
