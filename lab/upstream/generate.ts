// `npm run generate -- [PROGRAM]...`: rewrites src/spec/upstream from the Go modules of one release of each minor.
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { merge } from "../../src/spec/resolve/merge";
import { isAtLeast, minorOf } from "../../src/spec/upstream/versions";
import { CHECKOUT } from "../paths";
import { main, run } from "../shell";
import { goBinaries, type GoRecipe } from "../toolchain/go";
import { kubernetesModules } from "../toolchain/kubernetes";
import { declarations } from "./declarations";

interface Program {
  releases: string[];
  recipe: (release: string) => Promise<Omit<GoRecipe, "binaries">>;
  file: string;
}

const PROGRAMS: Record<string, Program> = {
  kubernetes: {
    releases: ["1.33.13", "1.34.3", "1.35.12", "1.36.8", "1.37.3"],
    recipe: async (release) => ({ ...(await kubernetesModules(release)), unoptimized: true }),
    file: "tables.json",
  },
  etcd: {
    releases: ["3.6.18", "3.7.5"],
    recipe: async (release) => ({ requires: [`go.etcd.io/etcd/server/v3@v${release}`] }),
    file: "etcd.json",
  },
  containerd: {
    releases: ["2.2.10", "2.3.7", "2.4.2"],
    // btrfs' snapshotter is in C.
    recipe: async (release) => ({ requires: [`github.com/containerd/containerd/v2@v${release}`], cgo: true }),
    file: "containerd.json",
  },
};

/** What 2.3.9 adds, from its source, as the lab cannot build it. */
const LATER_CONTAINERD_FIELDS = {
  "containerd/cri.v1.images": { enforce_local_pull_destination_policy: "boolean" },
  "containerd/snapshotter.v1.erofs": { fsync_on_commit: "boolean" },
  "containerd/transfer.v1.local": { enforce_destination_policy: "boolean", sync_fs: "boolean" },
};

const FOLDER = join(CHECKOUT, "src/spec/upstream");
const TYPES = join(CHECKOUT, "src/args/upstream-types.ts");

type Tables<Value> = Record<string, Record<string, Value>>;

async function describe(name: string, release: string): Promise<Tables<string>> {
  const main = await readFile(join(__dirname, `${name}.go`), "utf8");
  const recipe = { ...(await PROGRAMS[name]!.recipe(release)), main, binaries: { describe: "." } };
  const tables = JSON.parse(await run([join(await goBinaries(`describe-${name}-${release}`, recipe), "describe")]));
  return merge(tables, name === "containerd" && isAtLeast(release, "2.3") ? LATER_CONTAINERD_FIELDS : {});
}

function sorted<T, U>(map: Record<string, T>, change: (value: T) => U): Record<string, U> {
  const keys = Object.keys(map).sort();
  return Object.fromEntries(keys.map((key) => [key, change(map[key]!)]));
}

async function generate(name: string, { releases, file }: Program): Promise<void> {
  // For each entry of each table, the minors that have each value.
  const found: Tables<Record<string, string[]>> = {};
  for (const release of releases) {
    for (const [title, table] of Object.entries(await describe(name, release))) {
      const entries = (found[title] ??= {});
      for (const [key, value] of Object.entries(table)) ((entries[key] ??= {})[value] ??= []).push(minorOf(release));
    }
  }
  const compact = (minorsOf: Record<string, string[]>): string | Record<string, string> =>
    Object.keys(minorsOf).find((value) => minorsOf[value]!.length === releases.length) ??
    sorted(minorsOf, (minors) => minors.join(" "));
  await writeFile(join(FOLDER, file), JSON.stringify(sorted(found, (table) => sorted(table, compact))));
  if (name === "kubernetes")
    await writeFile(TYPES, declarations(sorted(found, (table) => sorted(table, (entry) => entry))));
}

main(async () => {
  const chosen = process.argv.slice(2);
  for (const [name, program] of Object.entries(PROGRAMS))
    if (chosen.length === 0 || chosen.includes(name)) await generate(name, program);
  await run(["node_modules/.bin/prettier", "--write", FOLDER, TYPES], { cwd: CHECKOUT });
});
