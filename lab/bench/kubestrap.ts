import { join } from "node:path";
import type { Lab } from "../lab";
import { nodesFor, Stack } from "../stack";
import type { Contender, Hosts } from "./contender";

export function eventLog(lab: Lab): string {
  return join(lab.directory, "events.jsonl");
}

/** Each run starts from an empty stack, so making keys and certificates is part of the time. */
export function kubestrap(lab: Lab, { controlPlanes, workers }: Hosts): Contender {
  const stack = new Stack(lab);
  const names = [...controlPlanes, ...workers].map(({ name }) => name);
  const logged = { env: { PULUMI_DEBUG_COMMANDS: "true" } };
  return {
    prepare: () => stack.configure({ nodes: nodesFor(lab, names) }),
    create: async () => void (await stack.run(["up", "--yes", "--skip-preview", "--event-log", eventLog(lab)], logged)),
    remove: async () => void (await stack.run(["destroy", "--yes", "--skip-preview"])),
    kubectl: "/var/lib/kubestrap/bin/kubectl --kubeconfig /etc/kubernetes/admin.conf",
  };
}
