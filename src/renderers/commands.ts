// The data that each verb of the host program takes, as bash statements.
import { KUBE_PROXY_HEALTH_PORT } from "../spec/document-policies";
import type { NodeMetadata, RolloutSpec } from "../spec/resolve";
import type { Generation } from "./generation";
import { type ClusterObjects, workloadsIn } from "./objects";
import { bootstrapToken, TOKEN_HOURS } from "./objects/access";
import { inventoryLine } from "./objects/inventory";
import { nodeObject } from "./objects/node";
import { type KubernetesObject, OWNER } from "./objects/object";
import { renderPlan } from "./plan";
import { shortHash, toJson } from "./serialize";
import { assign, call, define } from "./shell";

/** Whom a command is meant for. A host that is claimed otherwise refuses it. */
export interface Target {
  cluster: string;
  node: string;
  address: string;
  identity: string;
  timeout: number;
}

export interface Staging {
  generation: Generation;
  /** Each file's content, by path. */
  contents: Record<string, string>;
  /** When the newest certificate starts to be valid, in Unix seconds. */
  issuedAt: number;
  /** Unread, but a change to it runs the command again. */
  triggers: string[];
}

interface StagedNode {
  name: string;
  nonce: string;
}

export interface JoiningNode extends StagedNode {
  address: string;
  /** Present if the node is waiting for one. */
  token?: string;
}

export interface RosterEntry extends StagedNode {
  metadata: NodeMetadata;
}

function commandData(target: Target, variables: Record<string, Parameters<typeof assign>[1]>): string {
  return define(
    "command_data",
    Object.entries({ ...target, ...variables }).map((entry) => assign(...entry)),
  );
}

function documents(objects: KubernetesObject[]): string {
  return objects.map(toJson).join("\n");
}

export function stageData(
  target: Target,
  program: string,
  { generation, contents, issuedAt, triggers }: Staging,
): string[] {
  return [
    assign("program", program),
    commandData(target, { plan: renderPlan(generation), issued_at: issuedAt, triggers }),
    define(
      "staged_contents",
      Object.entries(contents).map((entry) => call("content", ...entry)),
    ),
  ];
}

export function foundData(target: Target, nonce: string, clusterHasData: boolean): string[] {
  return [commandData(target, { nonce, cluster_has_data: clusterHasData })];
}

/** `unusableCertificate` is the kubelet's client certificate as `stage` reported it, if that must be replaced. */
export function joinData(target: Target, nonce: string, peers: string[], unusableCertificate = ""): string[] {
  return [commandData(target, { nonce, peers, unusable_certificate: unusableCertificate })];
}

export function rollData(target: Target, nonce: string, rollout?: RolloutSpec): string[] {
  return [
    commandData(target, { nonce, ...(rollout && { drain: rollout.drain, drain_timeout: rollout.drainTimeout }) }),
  ];
}

export function objectsData(target: Target, { early }: ClusterObjects, nodes: JoiningNode[]): string[] {
  const tokens = nodes.flatMap(({ name, address, nonce, token }) =>
    token ? [call("token", name, address, nonce, toJson(bootstrapToken(name, token)))] : [],
  );
  const variables = {
    objects: documents(early),
    inventory: early.map(inventoryLine),
    token_hours: TOKEN_HOURS,
    triggers: nodes.map(({ nonce }) => nonce),
  };
  return [commandData(target, variables), define("tokens", tokens)];
}

export function rosterData(
  target: Target,
  objects: ClusterObjects,
  manifests: KubernetesObject[],
  nodes: RosterEntry[],
  drainTimeout: number,
): string[] {
  const { early, late, hasPodNetwork, hasServiceProxy } = objects;
  const expected = nodes.map(({ name, nonce, metadata }) =>
    call("expect_node", name, nonce, metadata.taints.join(" "), toJson(nodeObject(name, nonce, metadata))),
  );
  const variables = {
    owner: OWNER.value,
    drain_timeout: drainTimeout,
    has_pod_network: hasPodNetwork,
    service_proxy_probe: hasServiceProxy ? `http://127.0.0.1:${KUBE_PROXY_HEALTH_PORT}/healthz` : "",
    network_addons: workloadsIn(early),
    late_objects: documents(late),
    late_addons: hasPodNetwork && hasServiceProxy ? workloadsIn(late) : [],
    manifests: documents(manifests),
    inventory: [...early, ...late, ...manifests].map(inventoryLine),
    triggers: [shortHash(documents(early))],
  };
  return [commandData(target, variables), define("expected_nodes", expected)];
}
