// kubectl on a node, and the parts of its answers that the driver reads.
import type { Answer, HostSession } from "./host-session";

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
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
    finalizers?: string[];
    ownerReferences?: { uid: string }[];
    managedFields?: { manager: string; time?: string; fieldsV1?: object }[];
  };
  data?: Record<string, string>;
}

interface Conditions {
  conditions?: { type: string; status: string }[];
}

export interface LiveNode extends LiveObject {
  spec: { taints?: { key: string; value?: string; effect: string }[] };
  status: Conditions & { addresses?: { type: string; address: string }[]; nodeInfo: { kubeletVersion: string } };
}

export interface LivePod extends LiveObject {
  spec: { nodeName?: string };
  status: Conditions;
}

/** `True`, `False`, `Unknown` or nothing. */
export function readinessOf(object?: { status: Conditions }): string | undefined {
  return object?.status.conditions?.find(({ type }) => type === "Ready")?.status;
}

export function addressOf(node?: LiveNode): string | undefined {
  return node?.status.addresses?.find(({ type }) => type === "InternalIP")?.address;
}

/** `words` are split at spaces, and `more` are not. A later `--request-timeout` wins. */
export function kubectl(host: HostSession, words: string, more: string[] = [], input?: string): Promise<Answer> {
  return host.ask(["kubectl", "--request-timeout=20s", ...words.split(" "), ...more], input);
}

/** From `--output=json`, which gives a list, one object or nothing. */
export function objectsIn<T = LiveObject>(stdout: string): T[] {
  const parsed = JSON.parse(stdout.trim() || "null");
  return parsed?.kind === "List" ? (parsed.items ?? []) : parsed ? [parsed] : [];
}
