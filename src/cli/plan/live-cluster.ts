// Reads what `plan --live` needs, through the first control plane. It takes only those fields, as a cluster may have many pods.
import type { HostSession } from "../../driver/host-session";
import { kubectl } from "../../driver/kubernetes";
import type { Selector, Toleration } from "../../spec/label-rules";

interface Named {
  namespace: string;
  name: string;
}

export interface Pod extends Named {
  uid: string;
  node: string;
  phase: string;
  ready: string;
  /** The kind of its controller, which is Node for a static pod. */
  controller: string;
  /** Their names, with spaces between. */
  emptyDirs: string;
  labels?: Record<string, string>;
  tolerations?: Toleration[];
}

export interface Budget extends Named {
  unhealthyPolicy: string;
  selector?: Selector;
  allowed?: number;
  healthy?: number;
  needed?: number;
}

export interface Workload extends Named {
  kind: string;
  selector?: Selector;
}

export interface LiveCluster {
  pods: Pod[];
  budgets: Budget[];
  workloads: Workload[];
  claims: Named[];
}

type Paths = Record<string, string>;

/** kubectl prints maps, lists and numbers as JSON, and texts as they are. */
async function rows<T>(host: HostSession, resources: string, texts: Paths, others: Paths = {}): Promise<T[]> {
  const fields = Object.entries({ namespace: ".metadata.namespace", name: ".metadata.name", ...texts, ...others });
  const template = `{range .items[*]}${fields.map(([, path]) => `{${path}}`).join('{"\\t"}')}{"\\n"}{end}`;
  const { hasFailed, stdout, stderr } = await kubectl(host, `get ${resources} --all-namespaces --request-timeout=60s`, [
    `--output=jsonpath=${template}`,
  ]);
  if (hasFailed) throw new Error(stderr);
  const rowOf = (cells: string[]): T =>
    Object.fromEntries(
      fields.map(([field], index) => [
        field,
        field in others ? (JSON.parse(cells[index] || "null") ?? undefined) : cells[index],
      ]),
    ) as T;
  return stdout.split("\n").flatMap((line) => (line ? rowOf(line.split("\t")) : []));
}

export async function readCluster(host: HostSession): Promise<LiveCluster> {
  const selector = ".spec.selector";
  const pod = {
    ...{ uid: ".metadata.uid", node: ".spec.nodeName", phase: ".status.phase" },
    ready: '.status.conditions[?(@.type=="Ready")].status',
    controller: ".metadata.ownerReferences[?(@.controller==true)].kind",
    emptyDirs: ".spec.volumes[?(@.emptyDir)].name",
  };
  const counts = {
    allowed: ".status.disruptionsAllowed",
    healthy: ".status.currentHealthy",
    needed: ".status.desiredHealthy",
  };
  const unhealthyPolicy = ".spec.unhealthyPodEvictionPolicy";
  return {
    pods: await rows(host, "pods", pod, { labels: ".metadata.labels", tolerations: ".spec.tolerations" }),
    budgets: await rows(host, "poddisruptionbudgets", { unhealthyPolicy }, { selector, ...counts }),
    workloads: await rows(host, "deployments,daemonsets,statefulsets", { kind: ".kind" }, { selector }),
    claims: await rows(host, "persistentvolumeclaims", {}),
  };
}
