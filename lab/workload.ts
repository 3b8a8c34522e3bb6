import { REGISTRY } from "./addresses";
import type { Lab } from "./lab";
import { eventually } from "./shell";

export function busyboxPod(name: string, node: string, script: string): object {
  const container = { name, image: `${REGISTRY}/library/busybox:1`, command: ["sh", "-c", script] };
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name, labels: { app: name } },
    spec: { nodeName: node, terminationGracePeriodSeconds: 0, containers: [container] },
  };
}

export async function apply(lab: Lab, items: object[]): Promise<void> {
  await lab.run(["kubectl", "apply", "--filename", "-"], {
    input: JSON.stringify({ apiVersion: "v1", kind: "List", items }),
  });
}

/** Runs a web server behind the Service `hello` on one node, and the pod `client` on another. */
export async function deployHello(lab: Lab, serverNode: string, clientNode: string, seconds = 120): Promise<void> {
  const serve = `echo "Hello from a pod on ${serverNode}" >/tmp/index.html; echo serving; exec httpd -f -p 8080 -h /tmp`;
  const spec = { selector: { app: "hello" }, ports: [{ port: 80, targetPort: 8080 }] };
  await apply(lab, [
    { apiVersion: "v1", kind: "Service", metadata: { name: "hello" }, spec },
    busyboxPod("hello", serverNode, serve),
    busyboxPod("client", clientNode, "exec sleep inf"),
  ]);
  await lab.run(["kubectl", "wait", "--for=condition=Ready", `--timeout=${seconds}s`, "pod/hello", "pod/client"]);
}

/** What the Service answers, by name, to the client pod. Its endpoints take a moment to reach every node. */
export function askHello(lab: Lab, seconds = 60): Promise<string> {
  const request = ["kubectl", "exec", "client", "--", "timeout", "3", "wget", "-qO-", "http://hello"];
  return eventually("an answer through the Service", seconds, async () => (await lab.run(request)).trim());
}
