// `npm run reference`: writes docs/reference/api.md from the doc comments.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { PackageSpec, Property, Type } from "@pulumi/pulumi/provider/experimental/schema";
import { CHECKOUT } from "./paths";
import { inferSchema } from "./schema";

export const REFERENCE = join(CHECKOUT, "docs/reference/api.md");

const nameOf = (token: string): string => token.split(":").at(-1)!;
const inCell = (text = ""): string => text.replaceAll("\n", " ").replaceAll("|", "\\|");

function describe(type: Type): string {
  if ("$ref" in type) {
    const name = nameOf(type.$ref);
    return type.$ref.endsWith("/Any") ? "any" : `[${name}](#${name.toLowerCase()})`;
  }
  if (type.items) return `list of ${describe(type.items)}`;
  return type.additionalProperties ? `map of ${describe(type.additionalProperties)}` : type.type;
}

function table(title: string, properties: Record<string, Property> = {}, required: string[] = []): string {
  const rows = Object.entries(properties).map(
    ([name, property]) =>
      `| \`${name}\`${required.includes(name) ? " \\*" : ""} | ${describe(property)} | ${inCell(property.description)} |`,
  );
  return [`| ${title} | Type | Is |`, "|---|---|---|", ...rows].join("\n");
}

export function renderReference({ resources, types }: PackageSpec): string {
  const components = Object.entries(resources).flatMap(([token, resource]) => [
    `## ${nameOf(token)}`,
    resource.description,
    table("Argument", resource.inputProperties, resource.requiredInputs),
    table("Output", resource.properties),
  ]);
  const parts = Object.keys(types)
    .sort()
    .flatMap((token) => {
      const { enum: values, properties, required } = types[token]!;
      const choices = values?.map(({ value, description }) => `- \`${value}\`${description ? `: ${description}` : ""}`);
      return [`### ${nameOf(token)}`, choices?.join("\n") ?? table("Field", properties, required)];
    });
  const introduction =
    "This page is generated from the types' doc comments. A \\* marks what is required. Where the type is `any`, " +
    "TypeScript knows more:\nmost are [documents or flags](arguments.md#documents-and-flags). " +
    "In TypeScript, a `Cluster` also has [`provider`](arguments.md#outputs).";
  return `${["# API", introduction, ...components, "## Types", ...parts].join("\n\n")}\n`;
}

if (require.main === module) writeFileSync(REFERENCE, renderReference(inferSchema()));
