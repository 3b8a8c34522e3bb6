import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { CACHE } from "../paths";

const builds = new Map<string, Promise<string>>();

export function sha256(data: string | Buffer): string {
  return createHash("sha256").update(data).digest("hex");
}

/** The directory that `build` fills, made once for each `recipe`. An interrupted build starts again. */
export function cached(name: string, recipe: unknown, build: (directory: string) => Promise<unknown>): Promise<string> {
  const directory = join(CACHE, "tools", `${name}-${sha256(JSON.stringify(recipe)).slice(0, 12)}`);
  const result = builds.get(directory) ?? buildOnce(name, directory, build).then(() => directory);
  builds.set(directory, result);
  return result;
}

async function buildOnce(
  name: string,
  directory: string,
  build: (directory: string) => Promise<unknown>,
): Promise<void> {
  const marker = `${directory}.done`;
  if (existsSync(marker) && existsSync(directory)) return;
  const started = Date.now();
  const elapsed = (): string => `${Math.round((Date.now() - started) / 1000)} s`;
  console.error(`Preparing ${name} (first use only)`);
  const heartbeat = setInterval(() => console.error(`  still preparing ${name}, ${elapsed()}`), 30_000);
  try {
    await rm(marker, { force: true });
    await rm(directory, { recursive: true, force: true });
    await mkdir(directory, { recursive: true });
    await build(directory);
    await writeFile(marker, "");
  } finally {
    clearInterval(heartbeat);
  }
  console.error(`  ${name} is ready after ${elapsed()}`);
}
