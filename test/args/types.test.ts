import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import ts from "typescript";

const FILE = join(__dirname, "typed.ts");

/** A field that an editor must offer at each place in the arguments. */
const OFFERS = {
  "kubelet: { config: { | } }": "maxPods",
  "scheduler: { config: { profiles: [{ | }] } }": "schedulerName",
  "network: { kubeProxy: { config: { ipvs: { | } } } }": "strictARP",
  "apiServer: { auditPolicy: { rules: [{ | }] } }": "userGroups",
  "apiServer: { admission: [{ name: 'PodSecurity', configuration: { | } }] }": "exemptions",
  "apiServer: { authentication: { jwt: [{ issuer: { | } }] } }": "audiences",
  "controllerManager: { podPatch: { spec: { | } } }": "volumes",
};

test("an editor completes the fields of each document", () => {
  const header = 'import type { ClusterArgs } from "../../src/args";\n';
  const marked =
    header +
    Object.keys(OFFERS)
      .map((args, index) => `const a${index}: ClusterArgs = { ${args} };`)
      .join("\n");
  const service = ts.createLanguageService({
    ...ts.sys,
    useCaseSensitiveFileNames: () => true,
    getCompilationSettings: () => ({ strict: true, module: ts.ModuleKind.Node16, types: [] }),
    getDefaultLibFileName: ts.getDefaultLibFilePath,
    getScriptFileNames: () => [FILE],
    getScriptVersion: () => "",
    getScriptSnapshot: (name) =>
      ts.ScriptSnapshot.fromString(name === FILE ? marked.replaceAll("|", " ") : ts.sys.readFile(name)),
  });
  const offered = [...marked.matchAll(/\|/g)].map(
    ({ index }) => service.getCompletionsAtPosition(FILE, index, {}).entries,
  );
  const fields = Object.values(OFFERS);
  assert.deepEqual(
    fields.filter((field, index) => offered[index].some(({ name }) => name === field)),
    fields,
  );
});
