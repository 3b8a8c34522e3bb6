// Says in a preview what a command will restart, and refuses there what its host would refuse.
import * as pulumi from "@pulumi/pulumi";
import { announce, type Announcement, ANY_SERVICE } from "../renderers/announcement";
import { peek } from "./arguments";
import { type ExpectedReceipt, type Receipt, receiptIn } from "./receipt";

export interface Forecast extends Announcement {
  /** Arguments that differ, and may not. */
  refused: string[];
}

/** An entry that is unknown will come from a new key or certificate, so it counts as changed. */
export async function forecast(live: Receipt, expected: ExpectedReceipt): Promise<Forecast> {
  const entries = await expected;
  if (!entries) return { restarts: [ANY_SERVICE], reloads: [], refused: [] };
  const changed: string[] = [];
  for (const [entry, version] of Object.entries(entries)) {
    const { known } = await peek(version);
    if (entry in live && live[entry] !== known?.value && (known || !entry.startsWith("fixed "))) changed.push(entry);
  }
  const named = (kind: string): string[] =>
    changed.filter((entry) => entry.startsWith(`${kind} `)).map((entry) => entry.slice(kind.length + 1));
  const restarts = named("restart");
  return { restarts, reloads: named("reload").filter((name) => !restarts.includes(name)), refused: named("fixed") };
}

function refusal(argument: string): string {
  if (argument.startsWith("kubernetesVersion")) return `${argument} cannot change yet. Put it back.`;
  return argument.startsWith("network.")
    ? `${argument} cannot change on a running cluster. Put it back, or make a new cluster.`
    : `A node's ${argument} cannot change. Put it back, or remove the node in one pulumi up and add it in the next.`;
}

/** Only in previews: in an update, hosts decide for themselves. Pulumi's mocks cannot register a hook. */
export function forecastHooks(
  name: string,
  expected: ExpectedReceipt,
  subject: pulumi.Resource,
): pulumi.ResourceHookBinding | undefined {
  if (!pulumi.runtime.isDryRun() || !pulumi.runtime.getMonitor()?.registerResourceHook) return undefined;
  const check = async ({ oldOutputs }: pulumi.ResourceHookArgs): Promise<void> => {
    const { known } = await peek<string | undefined>(pulumi.output(oldOutputs?.stdout));
    const { refused, ...announcement } = await forecast(receiptIn(known?.value), expected);
    if (refused.length > 0) throw new Error(refused.map(refusal).join("\n"));
    const message = announce(announcement);
    if (message) await pulumi.log.info(message, subject);
  };
  return { beforeUpdate: [new pulumi.ResourceHook(`kubestrap:${name}`, check, { onDryRun: true })] };
}
