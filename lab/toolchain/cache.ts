import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { CACHE } from "../paths";
import { withProgress } from "./progress";

const builds = new Map<string, Promise<string>>();

export function sha256(data: string | Buffer): string {
  return createHash("sha256").update(data).digest("hex");
}

/** `report` says how far along it is. */
type Build = (directory: string, report: (status: string) => void) => Promise<unknown>;

/** The directory that `build` fills, made once for each `recipe`. An interrupted build starts again. */
export function cached(name: string, recipe: unknown, build: Build): Promise<string> {
  const directory = join(CACHE, "tools", `${name}-${sha256(JSON.stringify(recipe)).slice(0, 12)}`);
  const result = builds.get(directory) ?? buildOnce(name, directory, build).then(() => directory);
  builds.set(directory, result);
  return result;
}

async function buildOnce(name: string, directory: string, build: Build): Promise<void> {
  const marker = `${directory}.done`;
  if (existsSync(marker) && existsSync(directory)) return;
  await withProgress(name, async (report) => {
    await rm(marker, { force: true });
    await rm(directory, { recursive: true, force: true });
    await mkdir(directory, { recursive: true });
    await build(directory, report);
    await writeFile(marker, "");
  });
}

/** Tools that are made side by side, by name. */
export async function allOf<Name extends string>(tools: Record<Name, Promise<string>>): Promise<Record<Name, string>> {
  const entries = Object.entries<Promise<string>>(tools).map(async ([name, tool]) => [name, await tool]);
  return Object.fromEntries(await Promise.all(entries));
}
