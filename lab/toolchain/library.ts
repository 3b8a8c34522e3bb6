// Other releases of this library, for a program to load in place of the checkout.
import { cp, readFile, symlink, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { CHECKOUT } from "../paths";
import { run } from "../shell";
import { cached } from "./cache";

/** The commit of each format of state and host layout. */
export const FORMATS = { 1: "d52817b" };

/** With its own dependencies. Needs the checkout's history. */
export function libraryAt(commit: string): Promise<string> {
  return cached("library", commit, async (cwd) => {
    await run(["git", "archive", "--output", join(cwd, "source.tar"), commit], { cwd: CHECKOUT });
    await run(["tar", "-xf", "source.tar"], { cwd });
    await run(["npm", "ci", "--ignore-scripts", "--prefer-offline", "--no-audit"], { cwd });
    await run(["node_modules/.bin/tsc", "--noCheck"], { cwd });
  });
}

/** A copy of the compiled checkout, in which each of these files is edited. */
export async function editedLibrary(directory: string, edits: Record<string, (text: string) => string>): Promise<void> {
  for (const part of ["dist", "host", "package.json"])
    await cp(join(CHECKOUT, part), join(directory, part), { recursive: true });
  await symlink(join(CHECKOUT, "node_modules"), join(directory, "node_modules"));
  for (const [file, edit] of Object.entries(edits)) {
    const path = join(directory, file);
    await writeFile(path, edit(await readFile(path, "utf8")));
  }
}
