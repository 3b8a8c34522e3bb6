// Kubernetes' conformance tests.
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { REGISTRY } from "../addresses";
import type { Lab } from "../lab";
import { suiteImages } from "./images";
import { suitePrograms } from "./programs";

/** Tests that a limit of the lab keeps from passing, by a part of the name, each with that limit. */
const EXCUSED: Record<string, string> = {};

/** Most of a test's time is spent waiting. Those that must run alone do so at the end. */
const PROCESSES = 12;

interface Spec {
  ContainerHierarchyTexts: string[] | null;
  LeafNodeText: string;
  State: string;
  Failure?: { Message: string };
}

/** Gives the problems. `focus` is a pattern for the names of the tests to run. */
export async function runKubernetesSuite(lab: Lab, reports: string, focus = ""): Promise<string[]> {
  const programs = await suitePrograms(lab.kubernetesVersion);
  const [suite, report] = [join(programs, "e2e.test"), join(reports, "conformance.json")];
  const env = { KUBE_TEST_REPO_LIST: join(lab.directory, "registries.yaml") };
  const registries = ["promoterE2eRegistry", "gcRegistry", "gcEtcdRegistry"];
  await writeFile(env.KUBE_TEST_REPO_LIST, registries.map((name) => `${name}: ${REGISTRY}/e2e\n`).join(""));
  const references = (await lab.run([suite, "--list-images"], { env })).match(/e2e\/\S+/g) ?? [];
  await lab.serveAlso([await suiteImages(programs, references)]);

  const choice = ["--label-filter=Conformance", `--focus=${focus}`, "--silence-skips", "--timeout=3h"];
  const output = ["--no-color", `--output-dir=${reports}`, "--json-report=conformance.json"];
  const command = [join(programs, "ginkgo"), `--procs=${PROCESSES}`, ...choice, ...output, suite];
  const { code } = await lab.attempt([...command, "--", "--provider=skeleton"], { env, interactive: true });

  const [{ SpecReports: specs }] = JSON.parse(await readFile(report, "utf8")) as [{ SpecReports: Spec[] }];
  const nameOf = (spec: Spec): string => [...(spec.ContainerHierarchyTexts ?? []), spec.LeafNodeText].join(" ");
  const chosen = specs.filter((spec) => nameOf(spec).includes("[Conformance]") && new RegExp(focus).test(nameOf(spec)));
  const unpassed = chosen.filter(({ State }) => State !== "passed");
  console.log(`Conformance: ${chosen.length - unpassed.length} of ${chosen.length} passed.`);
  if (chosen.length === 0 || (code !== 0 && unpassed.length === 0))
    return ["The suite failed outside its tests, or ran none."];
  return unpassed.flatMap((spec) => {
    const [, limit] = Object.entries(EXCUSED).find(([part]) => nameOf(spec).includes(part)) ?? [];
    if (limit) console.log(`Excused: ${nameOf(spec)}: ${limit}`);
    return limit ? [] : [`${spec.State}: ${nameOf(spec)}: ${spec.Failure?.Message.split("\n")[0] ?? ""}`];
  });
}
