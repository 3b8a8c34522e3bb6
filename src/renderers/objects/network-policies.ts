// kube-network-policies. The kernel hands it the first packet of each connection of a pod that a policy selects.
import type { types } from "@pulumi/kubernetes";
import { POLICIES_MARK } from "../../spec/host-paths";
import type { ClusterSpec } from "../../spec/resolve/cluster";
import { fieldVariable, LOCAL_API_VARIABLES, nodeAgent } from "./node-agent";
import { type KubernetesObject, type ObjectFeeds, serviceAccount } from "./object";

export const POLICY_AGENT = "kubestrap-network-policies";

export const POLICY_TABLE = "inet kube-network-policies";

export const POLICY_FEEDS: ObjectFeeds = { "network policies podPatch": () => [POLICY_AGENT] };

/** Other programs take the first few, and upstream's default. */
const QUEUE = 187;

/**
 * Asked to stop, the agent deletes its rules, and all would pass until the next one runs. So this kills it first. The
 * rules then drop what nobody judges, until the host finds that the add-on has gone. A host of an earlier release
 * never would, and does not say so.
 */
function keeper({ artifacts }: ClusterSpec): types.input.core.v1.Container {
  // The agent runs on if it gets no queue, or cannot write its rules.
  const isEnforcing = `grep -q '^ *${QUEUE} ' /proc/net/netfilter/nfnetlink_queue && nft list tables | grep -qx 'table ${POLICY_TABLE}'`;
  const onStop = `test -e ${POLICIES_MARK}/host-clears && killall -KILL netpol; exit 0`;
  return {
    name: "keep-rules",
    image: artifacts.images.flannel,
    command: ["/bin/sh", "-c", `trap '${onStop}' TERM; while sleep 3600 & wait; do :; done`],
    volumeMounts: [{ name: "mark", mountPath: POLICIES_MARK, readOnly: true }],
    securityContext: { privileged: true },
    startupProbe: {
      exec: { command: ["/bin/sh", "-c", isEnforcing] },
      ...{ periodSeconds: 2, timeoutSeconds: 15, failureThreshold: 150 },
    },
  };
}

export function networkPolicies(cluster: ClusterSpec): KubernetesObject[] {
  const rights = [
    { apiGroups: [""], resources: ["namespaces", "pods"], verbs: ["get", "list", "watch"] },
    { apiGroups: ["networking.k8s.io"], resources: ["networkpolicies"], verbs: ["list", "watch"] },
  ];
  const agent = nodeAgent(cluster, {
    name: POLICY_AGENT,
    addon: "networkPolicies",
    files: {},
    hostPaths: {
      // From containerd it has a new pod's address before the API does.
      nri: { path: "/var/run/nri", type: "DirectoryOrCreate" },
      mark: { path: POLICIES_MARK, type: "DirectoryOrCreate", readOnly: true },
    },
    container: {
      image: cluster.artifacts.images.networkPolicies,
      command: [
        ...["/bin/netpol", "--hostname-override=$(NODE_NAME)", "--fail-open=false"],
        ...[`--nfqueue-id=${QUEUE}`, "--metrics-bind-address=127.0.0.1:10281"],
      ],
      env: [fieldVariable("NODE_NAME", "spec.nodeName"), ...LOCAL_API_VARIABLES],
      // Leaves its companion the time to come first.
      lifecycle: { preStop: { sleep: { seconds: 5 } } },
      securityContext: { privileged: true },
    },
    companion: keeper(cluster),
  });
  return [...serviceAccount(POLICY_AGENT, rights), ...agent];
}
