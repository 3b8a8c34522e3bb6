import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { attempt, findOnPath, run } from "../shell";
import { cached } from "./cache";
import { condaPrefix } from "./conda";

export interface GoRecipe {
  /** Modules, as `path@version`. */
  requires: string[];
  /** As `path=path@version`. */
  replaces?: string[];
  /** The package to build for each binary. */
  binaries: Record<string, string>;
  /** The package whose tests each of these binaries runs. */
  tests?: Record<string, string>;
  /** Source of a main package, which `binaries` names as ".". */
  main?: string;
  /** String variables that the linker sets. */
  variables?: Record<string, string>;
  tags?: string[];
  /** Whether it has C code, and so needs a C compiler. */
  cgo?: boolean;
  /** Compiles a third sooner, for a program that does little work. The standard library is always optimized. */
  unoptimized?: boolean;
  /** Patterns of the packages that are optimized all the same. */
  hot?: string[];
}

const GO_MINOR = 26;

export async function goCommand(): Promise<string> {
  const go = await findOnPath("go");
  const version = go && (await attempt([go, "env", "GOVERSION"])).stdout;
  if (go && Number(version?.split(".")[1]) >= GO_MINOR) return go;
  return join(await condaPrefix("go", [`go-nocgo=1.${GO_MINOR}`]), "bin/go");
}

function buildFlags({ variables = {}, cgo, tags, unoptimized, hot = [] }: GoRecipe): string[] {
  const stamps = Object.entries(variables).map(([variable, value]) => `-X ${variable}=${value}`);
  const linker = ["-s -w", ...(cgo ? ["-extldflags=-static"] : []), ...stamps].join(" ");
  // Packages compile side by side already, so threads within one only cost.
  const compiler = "-dwarf=false -c=1";
  return [
    `-tags=${tags ?? ""}`,
    `-gcflags=all=${compiler}${unoptimized ? " -N -l" : ""}`,
    ...["std", ...hot].map((pattern) => `-gcflags=${pattern}=${compiler}`),
    `-ldflags=${linker}`,
  ];
}

let compilations: Promise<unknown> = Promise.resolve();

/** Two at once would each compile the packages that they share. */
function inTurn(compile: () => Promise<void>): Promise<void> {
  const result = compilations.then(compile);
  compilations = result.catch(() => {});
  return result;
}

/** A directory of static binaries. They are built as dependencies of an empty module, as `go install` refuses `replace` lines. */
export function goBinaries(name: string, recipe: GoRecipe): Promise<string> {
  return cached(name, recipe, async (cwd, report) => {
    const go = await goCommand();
    const env = { CGO_ENABLED: recipe.cgo ? "1" : "0", GOFLAGS: "-buildvcs=false -mod=mod", GOWORK: "off" };
    // The compiler is faster when it collects garbage less often.
    const options = { cwd, env: { ...env, GOGC: "400" } };
    await run([go, "mod", "init", "build"], options);
    const edits = [
      ...recipe.requires.map((module) => `-require=${module}`),
      ...(recipe.replaces ?? []).map((replacement) => `-replace=${replacement}`),
    ];
    await run([go, "mod", "edit", ...edits], options);
    if (recipe.main) await writeFile(join(cwd, "main.go"), recipe.main);
    const flags = buildFlags(recipe);
    const list = [go, "list", "-deps", ...flags, ...Object.values({ ...recipe.binaries, ...recipe.tests })];
    report("downloading");
    const packages = (await run(list, options)).trim().split("\n");
    report("queued");
    await inTurn(async () => {
      // `-v` names each package that is not cached.
      let compiled = 0;
      const onStderr = (text: string): void => {
        compiled += text.split("\n").length - 1;
        report(`${compiled} of at most ${packages.length} packages`);
      };
      report("compiling");
      for (const [binary, goPackage] of Object.entries(recipe.binaries))
        await run([go, "build", "-v", ...flags, "-o", binary, goPackage], { ...options, onStderr });
      for (const [binary, goPackage] of Object.entries(recipe.tests ?? {}))
        await run([go, "test", "-c", "-vet=off", ...flags, "-o", binary, goPackage], options);
    });
  });
}
