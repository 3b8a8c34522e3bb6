// Applies the add-ons that a cluster works without. One that is new to a running cluster is taken out again if it does harm.
import { type Document, documentOf } from "../../protocol/cluster-work";
import { isWorkload, nameOf } from "../../renderers/objects";
import { extraAddonOf } from "../../renderers/objects/extra-addons";
import { ADDON_OPTIONS, type AddonName } from "../../spec/resolve/addons";
import { merge } from "../../spec/resolve/merge";
import { type Api, type Nodes, Unmet } from "../api";
import { examine, listFailures } from "../gate/examination";
import { NodeExaminer } from "../gate/node-examiner";
import { assertWorkloadReady, type Workload } from "../gate/workloads";
import { conditionOf } from "../kubernetes";
import type { Addon } from "./addon-canary";
import { staysOn } from "./addon-placement";
import { applyOnTrial } from "./addon-trial";
import { describeAddon } from "./addons";
import { apply, textOfDocument } from "./apply";
import { find } from "./origins";
import { Snapshot } from "./snapshot";

export const byAddon = (documents: Document[]): [AddonName, Document[]][] =>
  [...new Set(documents.map((object) => extraAddonOf(object)!))].map((name) => [
    name,
    documents.filter((object) => extraAddonOf(object) === name),
  ]);

export const optionOf = (name: AddonName): string => ADDON_OPTIONS[name].join(".");

const remedyOf = (name: AddonName): string =>
  `Correct the cause, or set ${optionOf(name)}.enabled to false, and run pulumi up.`;

/** Gives why it does not run, if it does not. An API that does not answer would keep namespaces from being deleted. */
async function awaitAddon(api: Api, documents: Document[], nodes: Nodes): Promise<string | undefined> {
  const [since, addon] = [api.now(), nameOf(documents.find(isWorkload)!)];
  const awaited = documents.filter((object) => isWorkload(object) || object.kind === "APIService");
  const run = async (): Promise<void> => {
    const [[workload, service], problem] = (await find(api, awaited)) as [Workload[], string];
    if (problem || !workload) throw new Unmet(problem || `${addon} has gone`);
    await assertWorkloadReady(api, workload, nodes, since);
    const { status, message } = conditionOf(service, "Available") ?? {};
    if (service && status !== "True") throw new Unmet(`the API servers cannot reach ${addon}: ${message}`);
  };
  api.host.say(`Waiting up to ${api.timeout} s for ${addon}`);
  const findings = await examine([{ name: "add-ons", run }], { seconds: api.timeout });
  if (findings.failures.size === 0) return undefined;
  return [await api.redact(listFailures(findings)), await describeAddon(api, addon)].join("\n");
}

/** The same, with its DaemonSet on one node. Nothing, if it has none that would run there. */
function onOneNode(documents: Document[], name: string, nodes: Nodes): Document[] | undefined {
  const daemonSet = documents.find(({ kind }) => kind === "DaemonSet");
  const whole: Addon | undefined = daemonSet && JSON.parse(textOfDocument(daemonSet));
  if (!whole || nodes.size < 2 || !nodes.has(name) || !staysOn(whole, nodes.get(name)!)) return undefined;
  const nodeSelectorTerms = [{ matchFields: [{ key: "metadata.name", operator: "In", values: [name] }] }];
  const affinity = { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } };
  const held = documentOf(merge<object>(whole, { spec: { template: { spec: { affinity } } } }) as Addon);
  return documents.map((document) => (document === daemonSet ? held : document));
}

async function introduce(api: Api, name: AddonName, documents: Document[], nodes: Nodes): Promise<void> {
  const [before, examiner] = [await Snapshot.of(api, documents), new NodeExaminer(api, api.host)];
  const { failures } = await examiner.record();
  // In a cluster that is unwell it could not be judged, and must not hold up the repair.
  if (failures.size > 0) return apply(api, optionOf(name), documents);
  const { node } = api.host.target;
  const canary = onOneNode(documents, node, nodes);
  try {
    for (const step of canary ? [canary, documents] : [documents]) {
      const subject = `The add-on ${optionOf(name)}${step === canary ? `, on ${node} alone,` : ""}`;
      await apply(api, optionOf(name), step);
      const trouble = await awaitAddon(api, step, nodes);
      if (trouble) throw new Error(`${subject} does not run:\n${trouble}`);
      const findings = await examiner.compare();
      if (findings.failures.size > 0) throw new Error(`${subject} did harm:\n${await examiner.describe(findings)}`);
    }
  } catch (error) {
    const undone = [...(await before.restore()), ...(await examiner.afterUndo())];
    throw new Error([(error as Error).message, ...undone, remedyOf(name)].join("\n"));
  }
}

async function namePolicies(api: Api): Promise<string[]> {
  const policies = await api.until("the API", () => api.list("networkpolicies --all-namespaces"));
  const names = policies.map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);
  return names.length > 0
    ? [`These NetworkPolicies did nothing until now, and are enforced from here on: ${names.join(", ")}.`]
    : [];
}

/** In a running cluster. Gives what the user is told. */
export async function changeExtraAddons(api: Api, documents: Document[], nodes: Nodes): Promise<string[]> {
  if (documents.length === 0) return [];
  const running = await api.until("the add-ons", async () => {
    const [found, problem] = await find(api, documents.filter(isWorkload));
    if (problem) throw new Unmet(problem);
    return found.map(extraAddonOf);
  });
  const isTried = !api.skips("add-ons");
  const kept = documents.filter((object) => running.includes(extraAddonOf(object)));
  if (kept.length > 0) await (isTried ? applyOnTrial(api, kept, nodes) : apply(api, "the add-ons", kept));
  const notices: string[] = [];
  // The policy agent is rendered first. It comes last, so that no later failure loses its notice.
  for (const [name, own] of byAddon(documents.filter((object) => !kept.includes(object))).reverse()) {
    if (name === "networkPolicies") notices.push(...(await namePolicies(api)));
    notices.forEach(api.host.say);
    await (isTried ? introduce(api, name, own, nodes) : apply(api, optionOf(name), own));
  }
  return notices;
}

/** In a new cluster, which has nothing to go back to. */
export async function awaitExtraAddons(api: Api, documents: Document[], nodes: Nodes): Promise<void> {
  for (const [name, own] of api.skips("add-ons") ? [] : byAddon(documents)) {
    const trouble = await awaitAddon(api, own, nodes);
    if (trouble) throw new Error(`The add-on ${optionOf(name)} does not run:\n${trouble}\n${remedyOf(name)}`);
  }
}
