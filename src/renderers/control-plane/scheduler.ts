import { DOCUMENT_FILES, KUBERNETES } from "../../spec/host-paths";
import type { ControlPlaneSpec } from "../../spec/parse/control-plane";
import type { ClusterSpec } from "../../spec/resolve/cluster";
import { SCHEDULER_CONFIG } from "../../spec/upstream/document-policies";
import { SCHEDULER_FLAGS } from "../../spec/upstream/flag-policies";
import { changing, type Feeds } from "../feeds";
import { completed } from "../format/config-document";
import { toFlags, withUsersFlags } from "../format/flags";
import { toYaml } from "../format/serialize";
import type { Service } from "../service";
import { podFeeds, StaticPod } from "../static-pod";
import { controllerAccess, controllerHealth } from "./controller-access";
import { leaseUnlessSet } from "./leader-election";

export const SCHEDULER_FEEDS: Feeds = {
  ...podFeeds("kube-scheduler", "scheduler", ["config"]),
  "scheduler flags leader-elect-lease-duration": changing(`${KUBERNETES}/kube-scheduler/${DOCUMENT_FILES.config}`),
};

export function scheduler({ artifacts, minor }: ClusterSpec, settings: ControlPlaneSpec["scheduler"]): Service {
  const pod = new StaticPod("kube-scheduler", minor, settings);
  const { kubeconfig, flags: access } = controllerAccess(pod, "scheduler");
  const lease = leaseUnlessSet(settings.flags, settings.config);
  const defaults = { enableProfiling: false, leaderElection: lease };
  const config = completed(SCHEDULER_CONFIG, minor, defaults, settings.config, { clientConnection: { kubeconfig } });
  const flags = { config: pod.add(DOCUMENT_FILES.config, toYaml(config)), ...access };
  return pod.service({
    image: artifacts.images.kubeScheduler,
    command: ["kube-scheduler", ...toFlags(withUsersFlags(flags, settings.flags, SCHEDULER_FLAGS))],
    cpu: "100m",
    ...controllerHealth(10259),
  });
}
