import type { Input } from "@pulumi/pulumi";
import type { PodPatchInput } from "./inputs";

export interface MetricsServerArgs {
  /** Default: true, unless the cluster has one of yours. Turning it off deletes its pod, and stops autoscalers that need it. */
  enabled?: Input<boolean>;
  /** For the container `kubestrap-metrics-server` and its pod. A change restarts it. */
  podPatch?: PodPatchInput;
}

export interface MetricsArgs {
  /** Default: false. A change adds or deletes a pod on each node, and restarts nothing. */
  enabled?: Input<boolean>;
}
