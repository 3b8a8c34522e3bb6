import { type Document, merge } from "../spec/documents";
import { SCHEDULER_CONFIG } from "../spec/policies";
import type { ClusterSpec } from "../spec/resolve";
import { frontProxyFlags } from "./api-server";
import type { Service } from "./file";
import { toFlags, toYaml } from "./serialize";
import { controllerHealth, StaticPod } from "./static-pod";

export function scheduler(cluster: ClusterSpec): Service {
  const pod = new StaticPod("kube-scheduler");
  const ca = pod.addCa("ca.crt", "kubernetes-ca");
  const kubeconfig = pod.addKubeconfig(ca, "scheduler");
  const defaults = { clientConnection: { kubeconfig }, enableProfiling: false };
  const flags = {
    config: pod.add("config.yaml", toYaml(merge<Document>(defaults, cluster.schedulerConfig, SCHEDULER_CONFIG.header))),
    "authentication-kubeconfig": kubeconfig,
    "authorization-kubeconfig": kubeconfig,
    "client-ca-file": ca,
    ...frontProxyFlags(pod),
    "bind-address": "127.0.0.1",
    profiling: false,
  };
  return pod.service({
    image: cluster.artifacts.images.kubeScheduler,
    command: ["kube-scheduler", ...toFlags(flags)],
    cpu: "100m",
    ...controllerHealth(10259),
  });
}
