// A node that answers the driver from a script, and notes what it was asked.
import { Api } from "../../src/driver/api";
import { factLine } from "../../src/protocol/host-report";

export const failure = (stderr = "", stdout = "") => ({ hasFailed: true, stderr, stdout });

export const list = (...items) => JSON.stringify({ kind: "List", items });

export const withReadiness = (status) => ({ conditions: [{ type: "Ready", status }] });

export function liveNode(
  name,
  { ready = "True", address = "10.0.0.21", version = "v1.34.3", taints, ...metadata } = {},
) {
  const status = { ...withReadiness(ready), addresses: [{ type: "InternalIP", address }] };
  return {
    metadata: { name, ...metadata },
    spec: { taints },
    status: { ...status, nodeInfo: { kubeletVersion: version } },
  };
}

export const nodesOf = (...nodes) => new Map(nodes.map((node) => [node.metadata.name, node]));

/** Each rule is a pattern for a question, and its stdout, its failure or a function that gives either. `facts` are any verb's. */
export function scriptedHost(rules = [], values = {}, facts = {}) {
  const [asked, inputs, said] = [[], [], []];
  const host = {
    ...{ target: { node: "cp-1", timeout: 0 }, values: { owner: "cluster", ...values } },
    say: (line) => said.push(line),
    run: async (verb, more) => {
      asked.push(verb);
      inputs.push(more);
      return Object.entries(facts)
        .flatMap(([name, value]) => (value ? factLine(name, value) : []))
        .join("\n");
    },
    ask: async (question, input) => {
      const text = question.join(" ");
      asked.push(text);
      inputs.push(input);
      const [, given = text === "redact" ? input : ""] = rules.find(([pattern]) => pattern.test(text)) ?? [];
      const answer = typeof given === "function" ? given(input) : given;
      return typeof answer === "string" ? { hasFailed: false, stdout: answer, stderr: "" } : answer;
    },
  };
  const sent = (pattern) => inputs.filter((_, index) => pattern.test(asked[index]));
  return { host, api: new Api(host), asked, said, sent };
}
