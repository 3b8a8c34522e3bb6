// A plan as a pull request's comment. All text from the program stands in code spans and fences, where it is inert.
import type { Plan } from "./plan";

/** GitHub refuses a comment of more than 65,536 characters. */
const MAX_LENGTH = 60_000;
const MAX_NAMES = 20;
const MAX_LINES = 80;
const MAX_LINE_LENGTH = 300;

/** Their restart interrupts the API. */
const CRITICAL = ["etcd", "kube-apiserver"];

function shortened(line: string): string {
  return line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH)}…` : line;
}

/** More backticks than the text has in a row, so that it cannot close them. */
function backticksAround(text: string, least: number): string {
  return "`".repeat(Math.max(least, ...(text.match(/`+/g) ?? []).map((run) => run.length + 1)));
}

function code(text: string): string {
  const line = shortened(text.replace(/\p{Cc}/gu, " ")) || " ";
  const ticks = backticksAround(line, 1);
  return ticks.length > 1 ? `${ticks} ${line} ${ticks}` : `${ticks}${line}${ticks}`;
}

function block(language: string, lines: string[]): string {
  const rest = lines.length > MAX_LINES ? [`… and ${lines.length - MAX_LINES} more lines`] : [];
  const text = [...lines.slice(0, MAX_LINES).map(shortened), ...rest].join("\n");
  const fence = backticksAround(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}

function listed(names: string[], separator = ", "): string {
  const rest = names.length > MAX_NAMES ? ` and ${names.length - MAX_NAMES} more` : "";
  return names.slice(0, MAX_NAMES).map(code).join(separator) + rest;
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

const isAddons = (target: string, { rollout }: Plan): boolean =>
  !Object.values(rollout).some((targets) => targets.includes(target));

function verdict(plan: Plan): string {
  if (plan.errors.length > 0) return "The preview failed, so nothing here can be applied.";
  if (plan.resources.own === 0) return "No cluster changes.";
  const restarting = plan.restarts.flatMap(({ restarts, targets }) => (restarts.length > 0 ? targets : []));
  const services = restarting.filter((target) => plan.rollout.services.includes(target));
  const nodes = restarting.filter((target) => !isAddons(target, plan) && !services.includes(target));
  const drained = plan.drained.filter((node) => !plan.removed.includes(node));
  const clauses = [
    plan.lostKeys.length > 0 && `replaces or deletes ${counted(plan.lostKeys.length, "lasting key")}`,
    plan.restored.length > 0 && "restores etcd",
    plan.removed.length > 0 && `removes ${counted(plan.removed.length, "node")}`,
    plan.lost.length > 0 && `gives up ${counted(plan.lost.length, "node")}`,
    plan.replaced.length > 0 && `replaces ${counted(plan.replaced.length, "host")}`,
    plan.removedServices.length > 0 && `removes ${counted(plan.removedServices.length, "host service")}`,
    plan.added.length > 0 && `adds ${counted(plan.added.length, "node")}`,
    drained.length > 0 && `drains ${counted(drained.length, "node")}`,
    nodes.length > 0 && `restarts services on ${counted(nodes.length, "node")}`,
    services.length > 0 && `restarts ${counted(services.length, "host service")}`,
    restarting.length > nodes.length + services.length && "restarts add-ons",
    [restarting, plan.removed, plan.removedServices, plan.lost, plan.replaced, plan.restored].flat().length === 0 &&
      "restarts nothing",
  ];
  return `This ${new Intl.ListFormat("en-GB").format(clauses.filter((clause) => clause !== false))}.`;
}

function dangers({ lostKeys, removed, lost, replaced, restored, drained, restarts, changes }: Plan): string[] {
  const line = (label: string, names: string[]): string[] =>
    names.length > 0 ? [`- **${label}:** ${listed(names)}`] : [];
  const restartsOf = (service: string): string[] =>
    restarts.flatMap((group) => (group.restarts.includes(service) ? group.targets : []));
  const deleted = changes.filter(({ kind }) => kind === "removed").map(({ subject }) => subject);
  return [
    ...line("Keys that hosts and data rely on are replaced or deleted", lostKeys),
    ...line("The cluster's data is replaced, starting on", restored),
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
      "Drained",
      drained.filter((node) => !removed.includes(node)),
    ),
    ...line("Files and objects that are deleted", [...new Set(deleted)]),
    ...CRITICAL.flatMap((service) => line(`${service} restarts on`, restartsOf(service))),
  ];
}

function rollout({ rollout: { controlPlanes, workers, services }, added, removed }: Plan): string[] {
  const stages = [
    controlPlanes.length > 0 && `Control planes, one at a time: ${listed(controlPlanes, " → ")}`,
    workers.length > 0 && `Workers, each pool's first alone: ${listed(workers)}`,
    removed.length > 0 && `Removals: ${listed(removed)}`,
  ].filter((stage) => stage !== false);
  const numbered = stages.map((stage, index) => `${index + 1}. ${stage}`).join("\n");
  return [
    ...(numbered ? [numbered] : []),
    ...(services.length > 0 ? [`Host services, in your program's order: ${listed(services)}`] : []),
    ...(added.length > 0 ? [`New among them: ${listed(added)}`] : []),
  ];
}

function restartLines({ restarts: groups }: Plan): string[] {
  return groups.map(({ targets, restarts, reloads }) => {
    const actions = [
      restarts.length > 0 && `restarts ${listed(restarts)}`,
      reloads.length > 0 && `reloads ${listed(reloads)}`,
    ];
    return `- ${listed(targets)}: ${actions.filter(Boolean).join("; ")}`;
  });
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
    `### kubestrap: ${verdict(plan)}`,
    ...(other > 0 ? [`The preview also changes ${counted(other, "other resource")}, not shown here.`] : []),
    ...section("Errors", quoted(plan.errors)),
    ...section("Look twice", dangers(plan)),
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
