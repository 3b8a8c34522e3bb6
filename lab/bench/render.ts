// Validates and renders a large cluster, in a process of its own, so that the peak memory is this work's alone.
import { settings } from "../../examples/configured/settings";
import { stageData } from "../../src/protocol/verb-data";
import { filesOf, renderGeneration } from "../../src/renderers/generation";
import { renderObjects } from "../../src/renderers/objects";
import { resolveCluster } from "../../src/spec/resolve/cluster";
import { resolveNode } from "../../src/spec/resolve/node";
import { resolvePools } from "../../src/spec/resolve/pool";
import { validateCluster } from "../../src/spec/validate";

const COUNT = 1000;

// Each node has a setting of its own, so that no two share a kubelet configuration.
const nodes = Array.from({ length: COUNT }, (_, index) => [
  `node-${index}`,
  {
    role: index < 5 ? "control-plane" : "worker",
    address: `10.1.${Math.floor(index / 250)}.${(index % 250) + 1}`,
    pool: index % 2 ? "gpu" : undefined,
    labels: { rack: `r${index % 40}` },
    kubelet: { config: { podPidsLimit: 1000 + index } },
  },
]);

const started = performance.now();
const { value, problems } = validateCluster({
  ...settings,
  network: { podCidrs: ["10.128.0.0/12"] },
  nodes: Object.fromEntries(nodes),
});
if (problems.length > 0) throw new Error(JSON.stringify(problems));
const cluster = resolveCluster(value);
renderObjects(cluster, resolvePools(value));
const payloads = Object.keys(value.nodes!).map((name) => {
  const node = resolveNode(value, name);
  const generation = renderGeneration(cluster, node);
  const contents = filesOf(generation).map(({ path, content }) => [
    path,
    typeof content === "string" ? content : content.render(...content.needs),
  ]);
  const target = { cluster: "", node: name, address: node.address, identity: name, timeout: 0 };
  return stageData(target, { generation, contents: Object.fromEntries(contents), issuedAt: 0, triggers: [] });
});
const seconds = (performance.now() - started) / 1000;
const megabytes = (process.resourceUsage().maxRSS * 1024) / 1e6;
console.log(`render ${payloads.length} nodes: ${seconds.toFixed(2)} s, ${megabytes.toFixed(0)} MB`);
