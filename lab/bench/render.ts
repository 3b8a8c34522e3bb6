// Validates and renders a large cluster, in a process of its own, so that the peak memory is this work's alone.
import { settings } from "../../examples/configured/settings";
import { nodeRendering, stagedValues } from "../../src/protocol/plan";
import { verbData } from "../../src/protocol/verb-data";
import { renderFrom } from "../../src/renderers/feeds";
import { filesOf } from "../../src/renderers/generation";
import { OBJECTS_RENDERING } from "../../src/renderers/objects";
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
renderFrom(value, OBJECTS_RENDERING);
const payloads = Object.keys(value.nodes!).map((name) => {
  const generation = renderFrom(value, nodeRendering(value, name))!;
  const contents = filesOf(generation).map(({ path, content }) => [
    path,
    typeof content === "string" ? content : content.render(...content.needs),
  ]);
  const target = { cluster: "", node: name, address: value.nodes![name]!.address!, identity: name, timeout: 0 };
  return verbData("stage", { ...target, ...stagedValues(generation, Object.fromEntries(contents)) });
});
const seconds = (performance.now() - started) / 1000;
const megabytes = (process.resourceUsage().maxRSS * 1024) / 1e6;
console.log(`render ${payloads.length} nodes: ${seconds.toFixed(2)} s, ${megabytes.toFixed(0)} MB`);
