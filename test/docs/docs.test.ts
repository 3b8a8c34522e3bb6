import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { test } from "node:test";
import ts from "typescript";
import { CHECKOUT } from "../../lab/paths";

const PAGES = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", ...filesIn("docs", ".md")];
const read = (page) => readFileSync(join(CHECKOUT, page), "utf8");

function filesIn(folder, ending) {
  const names = readdirSync(join(CHECKOUT, folder), { recursive: true });
  return names.filter((name) => name.endsWith(ending)).map((name) => `${folder}/${name}`);
}

/** What the pages take for granted. */
const PREAMBLE = `import * as pulumi from "@pulumi/pulumi";
import { Cluster, type ClusterArgs, HostService, type NodeArgs, NodePool } from "kubestrap";
declare const one: NodeArgs, two: NodeArgs, three: NodeArgs;
declare const key: string, certificate: string, chain: string, signingKey: string, base64Key: string, password: string;
declare const poolAccess: string;
`;

/** A block is a program, or statements, or else paragraphs of a cluster's arguments. */
function sourcesOf(block) {
  if (block.startsWith("import ")) return [block];
  if (/^(new|const) /.test(block)) return [PREAMBLE + block];
  return block.split("\n\n").map((part) => `${PREAMBLE}const args: Partial<ClusterArgs> = {\n${part}\n};`);
}

test("the code in the docs compiles", () => {
  const sources = new Map(
    PAGES.flatMap((page) =>
      [...read(page).matchAll(/^```ts\n([^]*?)^```/gm)]
        .flatMap(([, block]) => sourcesOf(block))
        .map((source, index) => [join(CHECKOUT, `${page}.${index}.ts`), source]),
    ),
  );
  assert.ok(sources.size > 15);
  const paths = { kubestrap: [join(CHECKOUT, "src/index.ts")] };
  const options = { strict: true, skipLibCheck: true, resolveJsonModule: true, module: ts.ModuleKind.Node20, paths };
  const host = ts.createCompilerHost(options);
  host.readFile = (name) => sources.get(name) ?? ts.sys.readFile(name);
  const program = ts.createProgram([...sources.keys()], options, host);
  const problems = [...sources.keys()].flatMap((name) => {
    const file = program.getSourceFile(name);
    return [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)];
  });
  assert.equal(ts.formatDiagnostics(problems, host), "");
});

test("every link in the docs leads to a file and a heading", () => {
  const anchorsOf = (page) =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)]
      .filter(([, path, anchor]) => {
        const target = path ? join(dirname(page), path) : page;
        return !existsSync(join(CHECKOUT, target)) || (anchor && !anchorsOf(target).includes(anchor));
      })
      .map(([link]) => `${page} ${link}`),
  );
  assert.deepEqual(broken, []);
});

test("a kubeconfig that the docs write is the user's alone, and git ignores it", (context) => {
  const blocks = PAGES.flatMap((page) => [...read(page).matchAll(/^```sh\n([^]*?)^```/gm)].map(([, block]) => block));
  const writers = blocks.flatMap((block) =>
    [...block.matchAll(/(?:output|kubestrap) kubeconfig .*> ?(\S+)$/gm)].map(([, file]) => [block, file]),
  );
  assert.ok(writers.length >= 2);
  for (const [block, file] of writers) {
    const cwd = mkdtempSync(join(tmpdir(), "kubestrap-"));
    context.after(() => rmSync(cwd, { recursive: true }));
    const standIns = ["pulumi", "npx", "kubectl"].map((name) => `${name}() { :; }`);
    const script = ["umask 022", "git init --quiet", ...standIns, block, `git check-ignore ${file}`].join("\n");
    execFileSync("bash", ["-ec", script], { cwd, stdio: "pipe" });
    assert.equal(statSync(join(cwd, file)).mode & 0o777, 0o600, file);
  }
});

test("the index leads to every page for users", () => {
  const index = read("docs/README.md");
  const pages = filesIn("docs", ".md").map((page) => page.slice("docs/".length));
  const missing = pages.filter((page) => !/^(README|contributing)/.test(page) && !index.includes(`](${page})`));
  assert.deepEqual(missing, []);
});

test("every error that troubleshooting quotes is one that the source has", () => {
  const source = [...filesIn("src", ".ts"), ...filesIn("host", ".sh")].map(read).join("\n");
  const quoted = read("docs/troubleshooting.md").match(/(?<=“)[^”]+/g);
  assert.ok(quoted.length > 40);
  assert.deepEqual(
    quoted.filter((text) => !source.includes(text)),
    [],
  );
});
