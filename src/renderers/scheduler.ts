import { SCHEDULER_CONFIG } from "../spec/document-policies";
import { SCHEDULER_FLAGS } from "../spec/flag-policies";
import type { ClusterSpec } from "../spec/resolve";
import type { ControlPlaneSpec } from "../spec/schema/control-plane";
import { controllerAccess, controllerHealth, leaseUnlessSet } from "./controller";
import { completed } from "./document";
import type { Service } from "./file";
import { toFlags, withUsersFlags } from "./flags";
import { toYaml } from "./serialize";
import { StaticPod } from "./static-pod";

export function scheduler({ artifacts, minor }: ClusterSpec, settings: ControlPlaneSpec["scheduler"]): Service {
  const pod = new StaticPod("kube-scheduler", minor, settings);
  const { kubeconfig, flags: access } = controllerAccess(pod, "scheduler");
  const lease = leaseUnlessSet(settings.flags, settings.config);
  const defaults = { enableProfiling: false, leaderElection: lease };
  const config = completed(SCHEDULER_CONFIG, minor, defaults, settings.config, { clientConnection: { kubeconfig } });
  const flags = { config: pod.add("config.yaml", toYaml(config)), ...access };
  return pod.service({
    image: artifacts.images.kubeScheduler,
    command: ["kube-scheduler", ...toFlags(withUsersFlags(flags, settings.flags, SCHEDULER_FLAGS))],
    cpu: "100m",
    ...controllerHealth(10259),
  });
}
