import * as pulumi from "@pulumi/pulumi";
import { factsIn, textOf } from "../../protocol/host-report";
import { hookOf } from "../engine/hook";
import { isMocked } from "../engine/mocks";
import { peek } from "../engine/outputs";

/** Passes on a command's notices. Its own lines scroll by, and a warning stays. */
export function warnOfNotices(name: string, subject: pulumi.Resource): pulumi.ResourceHookBinding | undefined {
  if (pulumi.runtime.isDryRun() || isMocked()) return undefined;
  const warn = async ({ newOutputs }: pulumi.ResourceHookArgs): Promise<void> => {
    const { known } = await peek<string | undefined>(pulumi.output(newOutputs?.stdout));
    const notices = textOf(factsIn(known?.value), "notices").trim();
    if (notices) await pulumi.log.warn(notices, subject);
  };
  const hook = hookOf(`kubestrap:notices:${name}`, warn);
  return { afterCreate: [hook], afterUpdate: [hook] };
}
