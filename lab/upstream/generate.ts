// `npm run generate`: rewrites src/spec/upstream from the Go modules of one release of each minor.
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { CHECKOUT } from "../paths";
import { main, run } from "../shell";
import { goBinaries, type GoRecipe } from "../toolchain/go";
import { kubernetesModules } from "../toolchain/kubernetes";
import { VERSIONS } from "../toolchain/programs";
import { declarations } from "./declarations";

const RELEASES = ["1.33.13", "1.34.3", "1.35.12", "1.36.8", "1.37.3"];

type Tables<Value> = Record<string, Record<string, Value>>;

async function describe(name: string, source: string, recipe: Omit<GoRecipe, "binaries">): Promise<Tables<string>> {
  const program = await readFile(join(__dirname, source), "utf8");
  const built = await goBinaries(`describe-${name}`, { ...recipe, main: program, binaries: { describe: "." } });
  return JSON.parse(await run([join(built, "describe")]));
}

function sorted<T, U>(map: Record<string, T>, change: (value: T) => U): Record<string, U> {
  const keys = Object.keys(map).sort();
  return Object.fromEntries(keys.map((key) => [key, change(map[key]!)]));
}

main(async () => {
  const etcd = await describe("etcd", "etcd.go", { requires: [`go.etcd.io/etcd/server/v3@v${VERSIONS.etcd}`] });
  // For each entry of each table, the minors that have each value.
  const found: Tables<Record<string, string[]>> = {};
  for (const release of RELEASES) {
    const recipe = { ...(await kubernetesModules(release)), unoptimized: true };
    for (const [name, table] of Object.entries({ ...(await describe(release, "kubernetes.go", recipe)), ...etcd })) {
      const entries = (found[name] ??= {});
      for (const [key, value] of Object.entries(table)) {
        ((entries[key] ??= {})[value] ??= []).push(release.replace(/\.\d+$/, ""));
      }
    }
  }
  const compact = (minorsOf: Record<string, string[]>): string | Record<string, string> =>
    Object.keys(minorsOf).find((value) => minorsOf[value]!.length === RELEASES.length) ??
    sorted(minorsOf, (minors) => minors.join(" "));
  const folder = join(CHECKOUT, "src/spec/upstream");
  await writeFile(join(folder, "tables.json"), JSON.stringify(sorted(found, (table) => sorted(table, compact))));
  await writeFile(join(folder, "types.ts"), declarations(sorted(found, (table) => sorted(table, (entry) => entry))));
  await run(["node_modules/.bin/prettier", "--write", folder], { cwd: CHECKOUT });
});
