// What a preview means for its clusters. `kubestrap plan --json` prints this, so fields are only ever added.
import { Adoption, NodeState } from "../../args";
import { type Announcement, JOINS, readAnnouncement, readForNodes } from "../../protocol/announcement";
import { type Change, changedArguments, changesIn, essenceOf, isPrintedDiff } from "../../protocol/changes";
import {
  ARGUMENTS_TYPE,
  MAINTENANCE_TYPE,
  NODE_TYPE,
  OBJECTS_TYPE,
  UNIT_TYPE,
  WORKERS_TYPE,
} from "../../protocol/resource-types";
import { valueAt } from "../../spec/parse/documents";
import { KEYRING_NAMES } from "../../spec/resolve/keyrings";
import { componentOfPool, parentOf, parseUrn, typeOf } from "../urn";
import { withAppliedInputs } from "./applied-steps";
import type { Impact } from "./impact";
import { drainedForStateIn, maintenanceIn, type PlannedMaintenance } from "./maintenance";
import { becomes, evictingTaints, isReplaced } from "./node-changes";
import { type NodeStep, nodeSteps } from "./node-steps";
import { type ObjectPlan, objectPlanOf } from "./objects";
import type { Preview, Step } from "./preview";
import { type Weakening, weakeningsOf } from "./safeguards";

/** A node is named `<cluster>/<node>`, a cluster's add-ons and manifests `<cluster>`, and a HostService `<component>/<unit>`. */
export interface Plan {
  errors: string[];
  warnings: string[];
  /** CAs and other lasting keys that are replaced or deleted. */
  lostKeys: string[];
  added: string[];
  removed: string[];
  /** Taken out of the cluster, with their hosts left as they are. */
  lost: string[];
  paused: string[];
  /** They were paused or in maintenance, and are active again. */
  resumed: string[];
  /** Their host is another from now on, or may be, while its address is unknown. */
  replaced: string[];
  /** The control planes on which `etcd.restore` will run. */
  restored: string[];
  removedServices: string[];
  /** It comes last, one host at a time. */
  maintenance: PlannedMaintenance[];
  /** For a change, for maintenance, or for their removal. */
  drained: string[];
  /** New taints that evict pods, or may, if they are secret or unknown. */
  evictions: { taint: string; targets: string[] }[];
  objects: ObjectPlan;
  /** Safeguards that are taken away. */
  weakened: (Weakening & { targets: string[] })[];
  /** The nodes and HostServices on which `roll` will run. Control planes go first, one at a time. */
  rollout: { controlPlanes: string[]; workers: string[]; services: string[]; isGivenBack?: true };
  restarts: (Announcement & { targets: string[] })[];
  /** With `--live`. */
  live?: Impact;
  changes: (Change & { targets: string[] })[];
  /** How many resources change within the clusters, and outside them. */
  resources: { own: number; other: number };
}

const CLUSTER = "kubestrap:index:Cluster";
const PKI = "kubestrap:index:ClusterPki";
const COMMAND = "command:remote:Command";
const DRIVEN = "command:local:Command";

const LASTING_KEY = new RegExp(`/(seed|(${KEYRING_NAMES.join("|")})/[^/]+)$`);

const nameOf = ({ urn }: Step): string => parseUrn(urn).name;
const isOwn = (urn?: string): boolean => parseUrn(urn).types.some((type) => type.startsWith("kubestrap:"));

/** Joins items that have the same key, keeping the first of each and listing the targets of all. */
function grouped<T>(entries: [target: string, item: T][], keyOf: (item: T) => unknown): (T & { targets: string[] })[] {
  const groups = new Map<string, T & { targets: string[] }>();
  for (const [target, item] of entries.toSorted(([first], [second]) => (first < second ? -1 : +(first > second)))) {
    const key = JSON.stringify(keyOf(item));
    if (!groups.has(key)) groups.set(key, { ...item, targets: [] });
    groups.get(key)!.targets.push(target);
  }
  return [...groups.values()];
}

interface Said {
  target: string;
  isWorker: boolean;
  message: string;
}

/** What the preview's hooks said, and of whom. */
function announcementsIn({ diagnostics }: Preview): Said[] {
  return diagnostics
    .filter(({ urn, severity, message = "" }) => isOwn(urn) && severity === "info" && !isPrintedDiff(message))
    .flatMap(({ urn, message = "" }) => {
      const [{ name: own, types }, [names, rest]] = [parseUrn(urn), readForNodes(message)];
      // A cluster speaks of the hosts that it takes from kubeadm.
      const [isPool, isCluster] = [WORKERS_TYPE, CLUSTER].map((type) => types.at(-1) === type);
      const isWorker = isPool || (isCluster! && !readAnnouncement(rest).restarts.includes("etcd"));
      const targets =
        isPool || isCluster ? names.map((name) => `${isPool ? componentOfPool(urn!) : own}/${name}`) : [own];
      return targets.map((target) => ({ target, isWorker, message: rest || message }));
    });
}

function rolloutOf(commands: Step[], said: Said[]): Plan["rollout"] {
  const isGivenBack = commands.some(
    ({ newState }) => valueAt(newState, "inputs", "arguments", "adoption") === Adoption.GiveBack,
  );
  const rolled = (...types: string[]): string[] =>
    commands
      .filter((step) => step.op !== "delete" && step.urn.includes(types.join("$")) && nameOf(step).endsWith("/roll"))
      .map((step) => nameOf(step).slice(0, -"/roll".length))
      .sort();
  const workers = said.flatMap(({ target, isWorker }) => (isWorker ? target : []));
  return {
    controlPlanes: rolled(NODE_TYPE, DRIVEN),
    workers: workers.sort(),
    services: rolled(UNIT_TYPE, COMMAND),
    ...(isGivenBack && { isGivenBack }),
  };
}

/** `objects` and `roster` each speak for some of a cluster's add-ons. */
function restartsIn(said: Said[]): Plan["restarts"] {
  const byTarget = new Map<string, Announcement>();
  for (const { target, message } of said) {
    const { drains, restarts, reloads } = readAnnouncement(message);
    if (!drains && restarts.length + reloads.length === 0) continue;
    const earlier = byTarget.get(target)?.restarts ?? [];
    byTarget.set(target, { drains, restarts: [...new Set([...earlier, ...restarts])], reloads });
  }
  return grouped([...byTarget], (announcement) => announcement);
}

export function planOf(preview: Preview): Plan {
  const steps = preview.steps.filter(({ op }) => !["same", "read", "refresh"].includes(op));
  const own = withAppliedInputs(steps.filter(({ urn }) => isOwn(urn)));
  const ofType = (type: string, ...ops: string[]): Step[] =>
    own.filter((step) => typeOf(step) === type && (ops.length === 0 || ops.includes(step.op)));
  const messages = (level: string): string[] => [
    ...new Set(
      preview.diagnostics.filter(({ severity }) => severity === level).map(({ message = "" }) => message.trim()),
    ),
  ];
  const namesOf = (some: Step[]): string[] => some.map(nameOf).sort();
  const nodes = nodeSteps(own);
  const kept = nodes.filter(({ oldState, newState }) => oldState && newState);
  const named = (some: NodeStep[]): string[] => some.map(({ name }) => name).sort();
  const becoming = (state: NodeState, from?: NodeState): string[] =>
    named(kept.filter((node) => becomes(node, state, from)));
  // Deleting its `join` is what resets a host. A lost node's has no reset.
  const removed = namesOf(ofType(COMMAND, "delete").filter(({ oldState }) => oldState?.inputs?.delete)).flatMap(
    (name) => /^(.+)\/join$/s.exec(name)?.[1] ?? [],
  );
  // A cluster that goes as a whole drains nothing.
  const rosters = ofType(DRIVEN, "create", "update").map(nameOf);
  const said = announcementsIn(preview);
  const restarts = restartsIn(said);
  // State has no files of these if the first `up` of this release failed.
  const running = new Set([
    ...said.flatMap(({ target, message }) => (message === JOINS ? [] : target)),
    ...namesOf([...ofType(COMMAND, "update"), ...ofType(DRIVEN, "update")]).flatMap(
      (name) => /^(.+)\/roll$/s.exec(name)?.[1] ?? [],
    ),
  ]);
  const keys = [
    ...ofType("tls:index/privateKey:PrivateKey", "replace", "delete"),
    ...ofType("tls:index/selfSignedCert:SelfSignedCert", "replace", "delete"),
  ];
  const others = [...ofType(OBJECTS_TYPE, "update"), ...ofType(UNIT_TYPE)].map((step) => ({
    ...step,
    name: nameOf(step),
  }));
  const ofArguments = <T>(read: (before: unknown, after: unknown) => T[]): [string, T][] =>
    ofType(ARGUMENTS_TYPE, "update").flatMap(({ urn, oldState, newState }) =>
      read(oldState?.inputs?.arguments, newState?.inputs?.arguments).map((item): [string, T] => [
        parseUrn(parentOf(urn)).name,
        item,
      ]),
    );
  const changes = [
    ...[...kept, ...others].flatMap(({ name, oldState, newState }) =>
      changesIn(oldState?.inputs, newState?.inputs).map((change): [string, Change] => [name, change]),
    ),
    ...ofArguments(changedArguments),
  ];
  const taints = kept.flatMap((node) =>
    evictingTaints(node).map((taint): [string, { taint: string }] => [node.name, { taint }]),
  );
  const maintenance = ofType(MAINTENANCE_TYPE).flatMap(maintenanceIn);
  const drained = [
    ...restarts.flatMap(({ drains, targets }) => (drains ? targets : [])),
    ...removed.filter((node) => rosters.includes(node.replace(/[^/]+$/, "roster"))),
    ...maintenance.flatMap(({ targets }) => targets),
    ...ofType(MAINTENANCE_TYPE).flatMap(drainedForStateIn),
  ];
  return {
    errors: messages("error"),
    warnings: messages("warning"),
    removedServices: ofType(UNIT_TYPE, "delete").map(nameOf).sort(),
    lostKeys: [...new Set(keys.filter(({ urn }) => urn.includes(PKI)).map(nameOf))]
      .filter((name) => LASTING_KEY.test(name))
      .sort(),
    added: named(nodes.filter(({ name, oldState }) => !oldState && !running.has(name))),
    removed,
    lost: becoming(NodeState.Lost),
    paused: becoming(NodeState.Paused),
    resumed: [NodeState.Paused, NodeState.Maintenance].flatMap((from) => becoming(NodeState.Active, from)).sort(),
    replaced: named(kept.filter(isReplaced)),
    restored: namesOf(ofType(COMMAND, "create")).flatMap((name) => /^(.+)\/[^/]+\/restore$/.exec(name)?.[1] ?? []),
    maintenance,
    drained: [...new Set(drained)].sort(),
    evictions: grouped(taints, ({ taint }) => taint),
    objects: objectPlanOf(ofType(OBJECTS_TYPE, "update")),
    weakened: grouped(ofArguments(weakeningsOf), (weakening) => weakening),
    rollout: rolloutOf(own, said),
    restarts,
    changes: grouped(changes, essenceOf),
    resources: { own: own.length, other: steps.filter(({ urn }) => !isOwn(urn) && !urn.includes("::pulumi:")).length },
  };
}
