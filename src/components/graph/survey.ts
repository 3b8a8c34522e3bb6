// A control plane's `survey`, in which the driver judges its next generation before `stage` sends that.
import * as pulumi from "@pulumi/pulumi";
import { loginOf } from "../../protocol/connection";
import type { Job } from "../../protocol/jobs";
import { ledgerId, type Surveyed } from "../../protocol/ledger";
import { type HostPlan, versionsOf } from "../../protocol/plan";
import type { Values } from "../../protocol/verb-data";
import { fingerprint } from "../../renderers/format/hashes";
import { isMocked } from "../engine/mocks";
import { type ClusterHandle, sshOf, targetOf } from "./cluster-handle";
import { DrivenCommand } from "./driven";

export interface Survey {
  command: pulumi.Resource;
  /** For `stage`, which must not run if `--target` has left the survey out. */
  verdict: pulumi.Output<Values>;
}

/** It runs whenever `staging` changes. */
export function surveyOf(
  cluster: ClusterHandle,
  name: string,
  plan: pulumi.Output<HostPlan>,
  preflight: pulumi.Output<Values>,
  staging: pulumi.Output<string[]>,
  parent: pulumi.Resource,
): Survey {
  const { prefix, pki, dialling } = cluster;
  const digest = pulumi
    .all([pki.fingerprintKey, staging])
    .apply(([key, statements]) => fingerprint(key, statements.join()));
  const job = pulumi
    .all([sshOf(cluster, name), targetOf(cluster, name), preflight, plan.apply(versionsOf), digest])
    .apply(([ssh, target, values, versions, digest]): Job => ({
      ...{ verb: "survey", login: loginOf(ssh, true) },
      ...{ target, values, versions, digest },
    }));
  const run = { launcher: dialling.launcher, job };
  const { command, latest } = new DrivenCommand<Surveyed>(`${prefix}/${name}/survey`, run, parent, [
    dialling.register.command,
  ]);
  const verdict = digest.apply(async (wanted): Promise<Values> => {
    const { ledger, isFinal } = await latest;
    return isFinal && !isMocked() && ledger[ledgerId(name)]?.digest !== wanted ? { isUnsurveyed: "yes" } : {};
  });
  return { command, verdict };
}
