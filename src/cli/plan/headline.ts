// A plan in one sentence, with its worst effect first.
import { Reboot } from "../../args";
import { KNOWN_LATER } from "../../protocol/changes";
import { USER_DATA_NODE } from "../../protocol/resource-types";
import type { PlannedMaintenance } from "./maintenance";
import { counted, listed } from "./markup";
import type { Plan } from "./plan";

type Effect = [verb: string, items: unknown[], noun: string, rest?: string];

const clausesOf = (...effects: Effect[]): string[] =>
  effects.flatMap(([verb, { length }, noun, rest = ""]) =>
    length > 0 ? `${verb} ${counted(length, noun)}${rest}` : [],
  );

function interruptions(plan: Plan): string[] {
  const { controlPlanes, workers, services } = plan.rollout;
  const restarting = plan.restarts.flatMap(({ restarts, targets }) => (restarts.length > 0 ? targets : []));
  const among = (targets: string[]): string[] => restarting.filter((target) => targets.includes(target));
  const [nodes, units] = [among([...controlPlanes, ...workers]), among(services)];
  const pools = restarting.filter((target) => target.endsWith(`/${USER_DATA_NODE}`));
  const maintained = (isOne: (run: PlannedMaintenance) => boolean): string[] =>
    plan.maintenance.filter(isOne).flatMap(({ targets }) => targets);
  return [
    ...clausesOf(
      ["runs a script on", maintained(({ id, hasScript }) => hasScript && id !== KNOWN_LATER), "host"],
      ["may run a script on the hosts of", maintained(({ id }) => id === KNOWN_LATER), "component"],
      ["reboots", maintained(({ reboot }) => reboot === Reboot.Always), "host"],
      ["may reboot", maintained(({ id, reboot }) => reboot === Reboot.IfRequired && id !== KNOWN_LATER), "host"],
      ["drains", plan.drained.filter((node) => !plan.removed.includes(node)), "node"],
      ["restarts services on", nodes, "node"],
      ["restarts services on every host of", pools, "pool"],
      ["restarts", units, "host service"],
      ["restarts", plan.objects.restarted, "workload"],
    ),
    ...(restarting.length > nodes.length + pools.length + units.length ? ["restarts add-ons"] : []),
  ];
}

export function headline(plan: Plan): string {
  if (plan.errors.length > 0) return "The preview failed, so nothing here can be applied.";
  if (plan.resources.own === 0) return "No cluster changes.";
  const { objects, live } = plan;
  const losses = [
    ...clausesOf(["replaces or deletes", plan.lostKeys, "lasting key"]),
    ...(plan.restored.length > 0 ? ["restores etcd"] : []),
    ...clausesOf(
      ["deletes", objects.deletedWithData, "object", " with data"],
      ["loses data in", live?.data ?? [], "place"],
      ["removes", plan.removed, "node"],
      ["gives up", plan.lost, "node"],
      ["replaces", plan.replaced, "host"],
      ["removes", plan.removedServices, "host service"],
      ["deletes", objects.deleted, "object"],
      ["evicts pods from", [...new Set(plan.evictions.flatMap(({ targets }) => targets))], "node"],
    ),
  ];
  const restarts = interruptions(plan);
  const clauses = [
    ...losses,
    ...clausesOf(["weakens", plan.weakened, "safeguard"], ["is blocked by", live?.budgets ?? [], "disruption budget"]),
    ...restarts,
    ...clausesOf(["lets go of", objects.left, "object"], ["adds", plan.added, "node"]),
    ...(plan.paused.length > 0 ? [`pauses ${listed(plan.paused)}`] : []),
    ...(plan.resumed.length > 0 ? [`resumes ${listed(plan.resumed)}`] : []),
    ...(losses.length + restarts.length === 0 ? ["restarts nothing"] : []),
  ];
  return `This ${new Intl.ListFormat("en-GB").format(clauses)}.`;
}
