import { type Document, merge } from "../spec/documents";
import { SCHEDULER_CONFIG } from "../spec/policies";
import type { ClusterSpec } from "../spec/resolve";
import { controllerAccess, controllerHealth } from "./controller";
import type { Service } from "./file";
import { toFlags, toYaml } from "./serialize";
import { StaticPod } from "./static-pod";

export function scheduler(cluster: ClusterSpec): Service {
  const pod = new StaticPod("kube-scheduler");
  const { kubeconfig, flags: access } = controllerAccess(pod, "scheduler");
  const defaults = { clientConnection: { kubeconfig }, enableProfiling: false };
  const flags = {
    config: pod.add("config.yaml", toYaml(merge<Document>(defaults, cluster.schedulerConfig, SCHEDULER_CONFIG.header))),
    ...access,
  };
  return pod.service({
    image: cluster.artifacts.images.kubeScheduler,
    command: ["kube-scheduler", ...toFlags(flags)],
    cpu: "100m",
    ...controllerHealth(10259),
  });
}
