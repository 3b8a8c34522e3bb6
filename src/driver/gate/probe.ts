// The objects that checks make, and delete again. Their pods run the sandbox's image, which every node has.
import { randomBytes } from "node:crypto";
import type { KubernetesObject } from "../../renderers/objects/object";
import { type Api, ifUnmet, Unmet } from "../api";
import type { LiveObject } from "../kubernetes";
import { Lasting } from "./examination";
import { put, remove } from "./requests";

export const PROBE_LABEL = "kubestrap/probe";

/** Pod Security holds in the first, as for users' pods. Policies that want more of a pod seldom cover the second. */
const NAMESPACES = ["kube-public", "kube-system"];

/** By a rule that someone wrote, and not for want of an answer. */
export const DENIED = /denied (the )?request|exceeded quota|failed quota|usage per (Container|Pod)/;

const REFUSED = /failed calling webhook|space exceeded|is denying all/;

export function podSpecOf(image: string, nodeName?: string): object {
  const securityContext = {
    ...{ runAsNonRoot: true, runAsUser: 65535, allowPrivilegeEscalation: false, readOnlyRootFilesystem: true },
    ...{ capabilities: { drop: ["ALL"] }, seccompProfile: { type: "RuntimeDefault" } },
  };
  return {
    nodeName,
    containers: [{ name: "probe", image, imagePullPolicy: "IfNotPresent", securityContext }],
    tolerations: [{ operator: "Exists" }],
    terminationGracePeriodSeconds: 0,
  };
}

/** The objects of one examination. They share a name. */
export class Probe {
  readonly name = `kubestrap-probe-${randomBytes(4).toString("hex")}`;
  /** A drain that meets its pod needs no consent. */
  readonly marks = {
    labels: { [PROBE_LABEL]: this.name },
    annotations: { "cluster-autoscaler.kubernetes.io/safe-to-evict": "true" },
  };
  private readonly made = new Map<string, KubernetesObject>();

  constructor(private readonly api: Api) {}

  /** In the first of the namespaces that allows it. Makes it anew, or changes it. */
  async put<T = LiveObject>(
    body: { apiVersion: string; kind: string; metadata?: { labels?: object } } & Record<string, unknown>,
    namespaces = NAMESPACES,
  ): Promise<T> {
    const [namespace, ...others] = namespaces;
    const labels = { ...body.metadata?.labels, ...this.marks.labels };
    const metadata = { ...this.marks, ...body.metadata, labels, name: this.name, namespace };
    const { apiVersion, kind } = body;
    // An answer that is lost may have been a yes.
    this.made.set(`${kind} ${namespace}`, { apiVersion, kind, metadata: { name: this.name, namespace } });
    try {
      return await put<T>(this.api, { ...body, metadata });
    } catch (error) {
      if (!(error instanceof Unmet)) throw error;
      if (DENIED.test(error.message) && others.length > 0) return this.put(body, others);
      const Failure = DENIED.test(error.message) || REFUSED.test(error.message) ? Lasting : Unmet;
      throw new Failure(`the API takes no ${kind}: ${error.message}`);
    }
  }

  /** Of one kind, or all. What cannot be deleted now is left to `sweepProbes`. */
  async clear(kind?: string): Promise<void> {
    for (const [key, object] of this.made) {
      if (object.kind !== (kind ?? object.kind)) continue;
      this.made.delete(key);
      await remove(this.api, object).catch(ifUnmet(undefined));
    }
  }
}

/** Those of a run that was killed. Another stack's run makes its own again. */
export async function sweepProbes(api: Api): Promise<void> {
  const words = `delete deployments,pods,services,endpointslices,secrets --wait=false --selector=${PROBE_LABEL}`;
  for (const namespace of NAMESPACES) await api.kubectl(`${words} --namespace=${namespace}`).catch(ifUnmet(""));
}
