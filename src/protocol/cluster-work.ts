// What the driver's `objects` and `roster` are given of the rendered objects and of the nodes, for a cluster or a NodePool.
import type { Adoption } from "../args";
import { shortHash } from "../renderers/format/hashes";
import { toExactJson, toJson } from "../renderers/format/serialize";
import { type ClusterObjects, workloadsIn } from "../renderers/objects";
import { extraAddonOf } from "../renderers/objects/extra-addons";
import { inventoryLine } from "../renderers/objects/inventory";
import type { KubernetesObject } from "../renderers/objects/object";
import type { NodeMetadata } from "../spec/resolve/node";
import type { RolloutSpec } from "../spec/resolve/pool";
import type { Dialled } from "./dialled";
import type { MaintenanceWork } from "./maintenance";

/** An object to apply. `rest` has its other fields as JSON, in which a number may be too large for JavaScript. */
export interface Document extends KubernetesObject {
  rest: string;
}

export function documentOf({ metadata, ...rest }: KubernetesObject, serialize = toJson): Document {
  const { apiVersion, kind } = rest;
  return { apiVersion, kind, metadata: JSON.parse(serialize(metadata)), rest: serialize(rest) };
}

interface StagedNode {
  name: string;
  nonce: string;
}

export interface JoiningNode extends StagedNode {
  address: string;
  instance?: string;
  /** Present if the node is waiting for one. */
  token?: string;
  /** Without a certificate that works, it may be a new host for an old Node. */
  mayBeNew: boolean;
  isUnclaimed: boolean;
}

export interface RosterEntry extends StagedNode, Omit<Dialled, "values"> {
  metadata: NodeMetadata;
}

export interface Work {
  /** A line for each object that the command answers for. */
  inventory: string[];
  /** The add-ons in iptables mode. */
  iptablesAddons: string[];
  adoption?: Adoption;
  /** Unread, but a change runs the command again. */
  triggers: string[];
}

/** For a pool whose hosts boot from user data. */
export interface Following extends Pick<RolloutSpec, "gate" | "maxUnavailable"> {
  version: string;
  metadata: NodeMetadata;
}

export interface ObjectsWork extends Work {
  verb: "objects";
  objects: Document[];
  /** `roster` applies these first, and a later change is judged here with the rest. */
  lateObjects: Document[];
  handovers: Document[];
  tunnelPort?: number;
  /** The add-ons'. */
  kubernetesVersion?: string;
  /** The nodes that wait for a token. */
  waiting: JoiningNode[];
  following?: Following;
}

export interface RosterWork extends Work {
  verb: "roster";
  nodes: RosterEntry[];
  hasPodNetwork: boolean;
  hasServiceProxy: boolean;
  hasOwnServices: boolean;
  networkAddons: string[];
  lateObjects: Document[];
  lateAddons: string[];
  extraObjects: Document[];
  manifests: Document[];
  flannelCleanups?: string[][];
  deleteWithData?: string[];
  maintenance?: MaintenanceWork;
}

const documentsOf = (objects: KubernetesObject[], serialize = toJson): Document[] =>
  objects.map((object) => documentOf(object, serialize));

const withoutExtras = (objects: KubernetesObject[]): KubernetesObject[] =>
  objects.filter((object) => !extraAddonOf(object));

/** `unrecorded` are applied too, and stay when they leave the program. */
export function objectsWork(
  { early, late, tunnelPort, iptablesAddons = [], handovers = [] }: ClusterObjects,
  nodes: JoiningNode[],
  unrecorded: KubernetesObject[] = [],
): ObjectsWork {
  return {
    ...{ verb: "objects", tunnelPort, iptablesAddons },
    objects: documentsOf([...early, ...unrecorded]),
    lateObjects: documentsOf(withoutExtras(late)),
    handovers: documentsOf(handovers),
    inventory: early.map(inventoryLine),
    waiting: nodes.filter(({ token }) => token),
    triggers: [shortHash(nodes.map(({ nonce }) => nonce).join())],
  };
}

export function rosterWork(
  objects: ClusterObjects,
  manifests: KubernetesObject[],
  nodes: RosterEntry[],
  maintenance?: MaintenanceWork,
): RosterWork {
  const { early, late, hasPodNetwork, hasServiceProxy, hasOwnServices, iptablesAddons = [] } = objects;
  return {
    ...{ verb: "roster", nodes, maintenance, hasPodNetwork, hasServiceProxy, hasOwnServices, iptablesAddons },
    inventory: [...early, ...late, ...manifests].map(inventoryLine),
    networkAddons: workloadsIn(early),
    flannelCleanups: objects.flannelCleanups,
    lateObjects: documentsOf(withoutExtras(late)),
    lateAddons: hasPodNetwork && hasServiceProxy ? workloadsIn(withoutExtras(late)) : [],
    extraObjects: documentsOf(late.filter(extraAddonOf)),
    manifests: documentsOf(manifests, toExactJson),
    triggers: [shortHash(toJson(early))],
  };
}

/** With more that runs the command again. */
export function triggeredBy<T extends Work>(work: T, ...more: string[]): T {
  return { ...work, triggers: [...work.triggers, ...more] };
}
