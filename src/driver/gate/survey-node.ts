// The checks of a node that is not changing.
import type { Dialled } from "../../protocol/jobs";
import { Api } from "../api";
import type { Dialer } from "../dialer";
import { sharedHost } from "../shared-host";
import type { Findings } from "./examination";
import { NodeExaminer, type Occasion } from "./node-examiner";

/** `api` is for a worker, as a control plane is tested through its own. `account` has a line for each failure. */
export async function surveyNode(
  node: Dialled,
  dialer: Dialer,
  api: Api | undefined,
  occasion: Occasion,
): Promise<Findings & { account: string }> {
  const host = sharedHost(node, dialer);
  try {
    const examiner = new NodeExaminer(api ?? new Api(host), host, !api);
    const findings = await examiner.record(occasion);
    return { ...findings, account: findings.failures.size > 0 ? await examiner.describe(findings) : "" };
  } finally {
    host.close();
  }
}
