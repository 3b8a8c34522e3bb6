import assert from "node:assert/strict";
import { test } from "node:test";
import { refuseAbandonedNodes } from "../../src/driver/cluster/addon-placement";
import { liveNode, nodesOf } from "./scripted-host";

const NODES = nodesOf(
  liveNode("cp-1", { labels: { os: "linux", cores: "2" } }),
  liveNode("w-1", { labels: { os: "linux", cores: "16" }, taints: [{ key: "gpu", effect: "NoExecute" }] }),
  liveNode("w-2", {
    labels: { os: "linux" },
    taints: [{ key: "node.kubernetes.io/unreachable", effect: "NoExecute" }],
  }),
  liveNode("other", { labels: { os: "windows" } }),
);

const USUAL = { nodeSelector: { os: "linux" }, tolerations: [{ operator: "Exists" }] };
const addon = (spec, kind = "DaemonSet") => ({ kind, metadata: { name: "kube-proxy" }, spec: { template: { spec } } });
const required = (...nodeSelectorTerms) => ({
  affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } } },
});
const expression = (key, operator, ...values) => [{ key, operator, values }];

for (const [title, change, lost] of [
  ["a misspelt label", { nodeSelector: { os: "linx" } }, "cp-1, w-1, w-2"],
  ["a toleration that is taken away", { tolerations: [] }, "w-1"],
  ["a comparison", required({ matchExpressions: expression("cores", "Gt", "4") }), "cp-1, w-2"],
  ["a name", required({ matchFields: expression("metadata.name", "NotIn", "w-2") }), "w-2"],
  ["an empty term", required({}), "cp-1, w-1, w-2"],
  ["a label that no node has yet", required({ matchExpressions: expression("cni", "NotIn", "own") })],
  ["more nodes", { nodeSelector: undefined }],
]) {
  test(`a DaemonSet's placement: ${title}`, () => {
    const judge = () => refuseAbandonedNodes(addon(USUAL), addon({ ...USUAL, ...change }), NODES);
    if (lost) assert.throws(judge, new RegExp(`kube-proxy would take it off ${lost}, so`));
    else assert.doesNotThrow(judge);
  });
}
