// A plan as a pull request's comment.
import { headline } from "./headline";
import type { Impact } from "./impact";
import { block, code, counted, listed } from "./markup";
import { nameOfObject, type PlannedObject } from "./objects";
import type { Plan } from "./plan";

/** GitHub refuses a comment of more than 65,536 characters. */
const MAX_LENGTH = 60_000;

/** Their restart interrupts the API. */
const CRITICAL = ["etcd", "kube-apiserver"];

const REBOOTS = { never: "no reboot", "if-required": "a reboot if one is required", always: "a reboot" };

const line = (label: string, names: string[]): string[] =>
  names.length > 0 ? [`- **${label}:** ${listed(names)}`] : [];

const namesOf = (objects: PlannedObject[]): string[] => objects.map(nameOfObject);

function dangers(plan: Plan): string[] {
  const { lostKeys, removed, lost, replaced, restored, drained, restarts, changes, objects } = plan;
  const restartsOf = (service: string): string[] =>
    restarts.flatMap((group) => (group.restarts.includes(service) ? group.targets : []));
  const deleted = changes.flatMap(({ kind, subject }) =>
    kind === "removed" && subject.startsWith("/") ? subject : [],
  );
  return [
    ...line("Keys that hosts and data rely on are replaced or deleted", lostKeys),
    ...line("The cluster's data is replaced, starting on", restored),
    ...line("Deleted, with all their data", namesOf(objects.deletedWithData)),
    ...line("Taken out of the cluster as lost", lost),
    ...line("Moved to another host", replaced),
    ...line(
      "Drained, removed and reset",
      drained.filter((node) => removed.includes(node)),
    ),
    ...line(
      "Reset",
      removed.filter((node) => !drained.includes(node)),
    ),
    ...line(
      "A script, which cannot be undone, runs on",
      plan.maintenance.flatMap(({ hasScript, targets }) => (hasScript ? targets : [])),
    ),
    ...line("Objects that are deleted", namesOf(objects.deleted)),
    ...plan.evictions.flatMap(({ taint, targets }) =>
      line(`Pods that do not tolerate ${code(taint)} are evicted from`, targets),
    ),
    ...plan.weakened.flatMap(({ argument, effect, targets }) => line(`By ${code(argument)}, ${effect}, in`, targets)),
    ...line("Objects that leave the program, and stay in the cluster", namesOf(objects.left)),
    ...line(
      "Drained",
      drained.filter((node) => !removed.includes(node)),
    ),
    ...line("Files that are deleted", [...new Set(deleted)]),
    ...CRITICAL.flatMap((service) => line(`${service} restarts on`, restartsOf(service))),
  ];
}

function impact({ pods, budgets, data }: Impact): string[] {
  const causes = [...new Set(pods.map(({ cause }) => cause))];
  const lines = [
    ...data.map(({ name, why }) => `- **Lost for good:** ${code(name)}, ${why}`),
    ...budgets.flatMap(({ name, pods: held }) => line(`The budget ${code(name)} does not let a drain evict`, held)),
    ...causes.flatMap((cause) =>
      line(
        `Pods that end by ${cause}`,
        pods.flatMap((pod) => (pod.cause === cause ? pod.name : [])),
      ),
    ),
  ];
  return lines.length > 0 ? lines : ["No pod ends, and no data is lost."];
}

function rollout({
  rollout: { controlPlanes, workers, services, isGivenBack },
  added,
  removed,
  maintenance,
}: Plan): string[] {
  const nodes = [
    controlPlanes.length > 0 && `Control planes, one at a time: ${listed(controlPlanes, " → ")}`,
    workers.length > 0 && `Workers, each pool's first alone: ${listed(workers)}`,
  ];
  const stages = [
    ...(isGivenBack ? nodes.reverse() : nodes),
    removed.length > 0 && `Removals: ${listed(removed)}`,
    ...maintenance.map(
      ({ id, reboot, targets }) =>
        `The maintenance ${code(id)}, with ${REBOOTS[reboot]}, on each host that has not had it: ${listed(targets, " → ")}`,
    ),
  ].filter((stage) => stage !== false);
  const numbered = stages.map((stage, index) => `${index + 1}. ${stage}`).join("\n");
  return [
    ...(numbered ? [numbered] : []),
    ...(services.length > 0 ? [`Host services, in your program's order: ${listed(services)}`] : []),
    ...(added.length > 0 ? [`New among them: ${listed(added)}`] : []),
  ];
}

function restartLines({ restarts: groups, objects }: Plan): string[] {
  const lines = groups.map(({ targets, restarts, reloads }) => {
    const actions = [
      restarts.length > 0 && `restarts ${listed(restarts)}`,
      reloads.length > 0 && `reloads ${listed(reloads)}`,
    ];
    return `- ${listed(targets)}: ${actions.filter(Boolean).join("; ")}`;
  });
  return [...lines, ...(objects.restarted.length > 0 ? [`- New pods for ${listed(namesOf(objects.restarted))}`] : [])];
}

function diffs({ changes }: Plan): string[] {
  const verbs = {
    added: "is added to",
    changed: "changes on",
    removed: "leaves",
    unknown: "is not known until `up` on",
  };
  return changes.map(({ subject, kind, targets, lines }) =>
    [`${code(subject)} ${verbs[kind]} ${listed(targets)}`, ...(lines.length > 0 ? [block("diff", lines)] : [])].join(
      "\n\n",
    ),
  );
}

export function toMarkdown(plan: Plan): string {
  const section = (title: string, parts: string[]): string[] => (parts.length > 0 ? [`#### ${title}`, ...parts] : []);
  const quoted = (messages: string[]): string[] => messages.map((message) => block("text", message.split("\n")));
  const { other } = plan.resources;
  const parts = [
    `### kubestrap: ${headline(plan)}`,
    ...(other > 0 ? [`The preview also changes ${counted(other, "other resource")}, not shown here.`] : []),
    ...section("Errors", quoted(plan.errors)),
    ...section("Look twice", dangers(plan)),
    ...section("In the cluster now", plan.live ? impact(plan.live) : []),
    ...section("Rollout", rollout(plan)),
    ...section("Restarts", restartLines(plan)),
    ...section("Warnings", quoted(plan.warnings)),
    ...section("Changes", diffs(plan)),
  ];
  let length = 0;
  const kept = parts.filter((part) => (length += part.length + 2) <= MAX_LENGTH);
  const left = parts.length - kept.length;
  const rest = left > 0 ? [`No room for ${left} more. See them with \`pulumi preview --diff\`.`] : [];
  // A blank line between items would spread their list out.
  const gapAfter = (part: string, next = ""): string => (!next || (part[0] === "-" && next[0] === "-") ? "\n" : "\n\n");
  return [...kept, ...rest].map((part, index, all) => part + gapAfter(part, all[index + 1])).join("");
}
