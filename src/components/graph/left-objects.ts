import * as pulumi from "@pulumi/pulumi";
import { factsIn, textOf } from "../../protocol/host-report";
import { hookOf } from "../engine/hook";
import { isMocked } from "../engine/mocks";
import { peek } from "../engine/outputs";

/** Passes on what `roster` left in the cluster. Its own lines scroll by, and a warning stays. */
export function warnOfLeftObjects(name: string, subject: pulumi.Resource): pulumi.ResourceHookBinding | undefined {
  if (pulumi.runtime.isDryRun() || isMocked()) return undefined;
  const warn = async ({ newOutputs }: pulumi.ResourceHookArgs): Promise<void> => {
    const { known } = await peek<string | undefined>(pulumi.output(newOutputs?.stdout));
    const left = textOf(factsIn(known?.value), "left");
    if (left) await pulumi.log.warn(`These have left the program, and stay in the cluster:\n${left}`, subject);
  };
  const hook = hookOf(`kubestrap:left:${name}`, warn);
  return { afterCreate: [hook], afterUpdate: [hook] };
}
