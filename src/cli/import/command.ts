// `kubestrap import`: writes the program that adopts a kubeadm cluster, and puts its keys into the stack.
import { existsSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { Dialer, type Session, WHILE_BUSY } from "../../driver/dialer";
import { controlPlanesIn } from "../../driver/kubeadm/installation";
import { refusalOf } from "../../driver/kubeadm/obstacles";
import type { ArgumentPath } from "../../spec/argument-patterns";
import type { Document } from "../../spec/parse/documents";
import type { ResolvedSsh } from "../../spec/parse/ssh";
import { validateCluster } from "../../spec/validate";
import { runPulumi } from "../pulumi";
import { argumentsOf } from "./arguments";
import { mapLeaves, Stored } from "./draft";
import { hardeningOf, programOf, storedIn } from "./program";
import { loginFrom, type LoginOptions, surveyCluster } from "./survey";

export interface ImportOptions extends LoginOptions {
  stack?: string;
  cwd?: string;
  output?: string;
  "pod-cidr"?: string[];
}

/** What the program would be refused for. A keyring that is missing has been reported. */
export function problemsOf(args: Document): string[] {
  const marks: ArgumentPath[] = [];
  const plain = mapLeaves(args, (leaf, path) => {
    if (leaf instanceof Stored && leaf.isSecret) marks.push(path);
    return leaf instanceof Stored ? leaf.text : leaf;
  });
  return validateCluster(plain, marks)
    .problems.filter(({ reason }) => !reason.includes("kubestrap import"))
    .map(
      ({ propertyPath, reason }) =>
        `The cluster's settings make ${propertyPath}, which ${reason}. Change that in kubeadm's files.`,
    );
}

type StackConfig = Record<string, { value?: string }>;

/** They may be the only copy of another cluster's keys. */
export function refuseOverwriting(stored: Map<Stored, string>, config: StackConfig): void {
  const isOther = ([{ text }, key]: [Stored, string]): boolean =>
    Object.entries(config).some(([name, { value }]) => name.endsWith(`:${key}`) && value?.trim() !== text.trim());
  const taken = [...stored].filter(isOther).map(([, key]) => key);
  if (taken.length > 0)
    throw new Error(
      `The stack's config has other values for ${taken.join(", ")}. Use another stack, or remove them with pulumi config rm.`,
    );
}

async function describeCluster(ssh: ResolvedSsh, podCidrs?: string[]): Promise<Document> {
  const [dialer, sessions] = [new Dialer(WHILE_BUSY), [] as Session[]];
  try {
    const survey = await surveyCluster(ssh, dialer, sessions);
    if (controlPlanesIn(survey.hosts).length === 0) throw refusalOf(survey.obstacles);
    const [args, more] = await argumentsOf(survey, podCidrs);
    const obstacles = [...survey.obstacles, ...more, ...problemsOf(args)];
    if (obstacles.length > 0) throw refusalOf(obstacles);
    return args;
  } finally {
    for (const { client } of sessions) client.end();
    await dialer.close();
  }
}

export async function runImport(target: string, options: ImportOptions): Promise<number> {
  const { stack, cwd, output = "index.ts" } = options;
  const path = resolve(cwd ?? "", output);
  if (existsSync(path)) throw new Error(`${output} exists. Move it away, or choose another file with --output.`);
  const ssh = await loginFrom(target, options);
  const config: StackConfig = JSON.parse(await runPulumi(["config", "--json", "--show-secrets"], stack, cwd));
  const args = await describeCluster(
    ssh,
    options["pod-cidr"]?.flatMap((ranges) => ranges.split(",")),
  );
  const stored = storedIn(args);
  refuseOverwriting(stored, config);
  for (const [{ text, isSecret }, key] of stored)
    await runPulumi(["config", "set", key, isSecret ? "--secret" : "--plaintext"], stack, cwd, text);
  await writeFile(path, programOf(args), { flag: "wx" });
  const lines = [
    `Wrote ${output}, for ${Object.keys(args.nodes!).length} nodes, and put into the stack's config: ${[...stored.values()].join(", ")}.`,
    "No host was changed. Read the program, and then run pulumi preview.",
    "",
    "These keep kubeadm's behaviour. Remove each later, to get:",
    ...hardeningOf(args).map((line) => `- ${line}`),
  ];
  console.log(lines.join("\n"));
  return 0;
}
