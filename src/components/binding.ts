// Gives a generation's references their values.
import * as pulumi from "@pulumi/pulumi";
import type { File, Reference } from "../renderers/file";
import { filesOf, type Generation } from "../renderers/generation";
import { certificatesIn } from "../spec/schema/pem";

export type Values = Record<string, pulumi.Output<string>>;

export function contentOf({ content }: File, values: Values): pulumi.Output<string> {
  if (typeof content === "string") return pulumi.output(content);
  return pulumi.all(content.needs.map((name) => values[name]!)).apply((needed) => content.render(...needed));
}

export function shownAs({ content }: File): Reference["shownAs"] {
  return typeof content === "string" ? "text" : content.shownAs;
}

export function bindContents(
  generation: Generation,
  values: Values,
): pulumi.Output<{ contents: Record<string, string>; issuedAt: number }> {
  const files = filesOf(generation);
  return pulumi.all(files.map((file) => contentOf(file, values))).apply((texts) => {
    const certificates = files.flatMap((file, index) =>
      shownAs(file) === "certificate" ? certificatesIn(texts[index]) : [],
    );
    return {
      contents: Object.fromEntries(files.map(({ path }, index) => [path, texts[index]!])),
      issuedAt: Math.max(0, ...certificates.map(({ validFrom }) => Date.parse(validFrom) / 1000)),
    };
  });
}
