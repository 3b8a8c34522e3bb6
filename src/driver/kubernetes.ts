// kubectl on a node, and the parts of its answers that the driver reads.
import type { KubernetesObject } from "../renderers/objects/object";
import type { Answer } from "./conversation";
import type { AskedHost } from "./host-session";

export const SYSTEM = "--namespace=kube-system";

export interface LiveObject {
  apiVersion: string;
  kind: string;
  metadata: {
    name: string;
    namespace?: string;
    uid: string;
    generation?: number;
    creationTimestamp: string;
    deletionTimestamp?: string;
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
    finalizers?: string[];
    ownerReferences?: { uid: string; kind?: string }[];
    managedFields?: { manager: string; operation?: string; subresource?: string; time?: string; fieldsV1?: object }[];
  };
  data?: Record<string, string>;
}

export interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  lastTransitionTime?: string;
}

interface Conditions {
  conditions?: Condition[];
}

export type Quantities = Record<string, string | undefined>;

export interface LiveNode extends LiveObject {
  spec: { unschedulable?: boolean; taints?: { key: string; value?: string; effect: string }[] };
  status: Conditions & {
    addresses?: { type: string; address: string }[];
    allocatable?: Quantities;
    nodeInfo: { kubeletVersion: string };
  };
}

interface ContainerState {
  running?: { startedAt: string };
  waiting?: { reason?: string; message?: string };
  terminated?: { exitCode: number; reason?: string; finishedAt?: string };
}

export interface ContainerStatus {
  name: string;
  containerID?: string;
  restartCount: number;
  state?: ContainerState;
  lastState?: ContainerState;
}

export interface LivePod extends LiveObject {
  spec: { nodeName?: string; restartPolicy?: string; containers?: { resources?: { requests?: Quantities } }[] };
  status: Conditions & {
    phase?: string;
    reason?: string;
    message?: string;
    podIP?: string;
    containerStatuses?: ContainerStatus[];
    initContainerStatuses?: ContainerStatus[];
  };
}

export interface LiveEvent {
  reason: string;
  message: string;
  lastTimestamp?: string;
}

export function conditionOf(object: { status?: Conditions } | undefined, wanted: string): Condition | undefined {
  return object?.status?.conditions?.find(({ type }) => type === wanted);
}

/** `True`, `False`, `Unknown` or nothing. */
export function readinessOf(object?: { status: Conditions }): string | undefined {
  return conditionOf(object, "Ready")?.status;
}

/** As `Kind namespace/name`. */
export function titleOf({ kind, metadata: { namespace, name } }: KubernetesObject): string {
  return `${kind} ${namespace ? `${namespace}/` : ""}${name}`;
}

export function addressOf(node?: LiveNode): string | undefined {
  return node?.status.addresses?.find(({ type }) => type === "InternalIP")?.address;
}

/** `words` are split at spaces, and `more` are not. A later `--request-timeout` wins. */
export function kubectl(host: AskedHost, words: string, more: string[] = [], input?: string): Promise<Answer> {
  return host.ask(["kubectl", "--request-timeout=20s", ...words.split(" "), ...more], input);
}

/** From `--output=json`, which gives a list, one object or nothing. */
export function objectsIn<T = LiveObject>(stdout: string): T[] {
  const parsed = JSON.parse(stdout.trim() || "null");
  return parsed?.kind === "List" ? (parsed.items ?? []) : parsed ? [parsed] : [];
}
