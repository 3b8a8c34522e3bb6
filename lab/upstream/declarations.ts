type Entry = Record<string, string[]>;

const SCALARS: Record<string, string> = {
  string: "string",
  duration: "string",
  boolean: "boolean",
  quantity: "string | number",
  scalar: "string | number",
  any: "unknown",
};

const HEADER = `// Written by \`npm run generate\` from Kubernetes' Go types. Do not edit.
import type { Input } from "@pulumi/pulumi";

/** \`null\` removes a default. */
type Field<T> = Input<T> | null;
`;

/** An interface for each document but Pod, whose types \`@pulumi/kubernetes\` has, and for all that they hold. */
export function declarations(tables: Record<string, Record<string, Entry>>): string {
  const wanted = new Set([...Object.keys(tables.apiVersions!), "ImagePolicyWebhookConfiguration"]);
  wanted.delete("Pod");
  const everyMinor = Object.values(tables.apiVersions!.Pod!).flat();
  const typeOf = (type: string): string => {
    const [, container = "", inner = ""] = /^(\[\w*\]|\{\})(.+)$/.exec(type) ?? [];
    if (container) return container === "{}" ? `Record<string, Field<${typeOf(inner)}>>` : `Input<${typeOf(inner)}>[]`;
    if (!tables[type]) return SCALARS[type] ?? "number";
    wanted.add(type);
    return type;
  };
  const field = ([name, entry]: [string, Entry]): string => {
    const minors = Object.values(entry).flat().sort();
    const note = minors.length < everyMinor.length ? `/** Only in ${minors.join(", ")}. */\n` : "";
    return `${note}${JSON.stringify(name)}?: Field<${[...new Set(Object.keys(entry).map(typeOf))].join(" | ")}>;`;
  };
  const interfaces: string[] = [];
  // The set grows as fields name further types.
  for (const name of wanted) {
    interfaces.push([`export interface ${name} {`, ...Object.entries(tables[name]!).map(field), "}\n"].join("\n"));
  }
  return [HEADER, ...interfaces.sort()].join("\n");
}
