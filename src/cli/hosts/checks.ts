// `status` puts each node to the checks of an `up`.
import { Api } from "../../driver/api";
import { Dialer, WHILE_BUSY } from "../../driver/dialer";
import { surveyNode } from "../../driver/gate/survey-node";
import { atOnce } from "../../driver/lanes";
import { MOST_QUESTIONS, sharedHost } from "../../driver/shared-host";
import { dialledOf, firstControlPlanesIn, type Resource, type StoredHost } from "../stack-state";
import type { Status } from "./report";

const SECONDS = 20;

/** Adds to the reports, which are in the order of `targets`. */
export async function addChecks(resources: Resource[], targets: StoredHost[], reports: Status[]): Promise<void> {
  const dialer = new Dialer(WHILE_BUSY);
  const all = targets.map((target, index) => ({ target, report: reports[index]! }));
  for (const [component, roster] of firstControlPlanesIn(resources)) {
    const serving = all.find(
      ({ target, report }) => target.record.cluster === roster.target.cluster && report.services["kube-apiserver"],
    );
    const first = sharedHost(serving ? dialledOf(serving.target, SECONDS) : roster, dialer, undefined, MOST_QUESTIONS);
    const nodes = all.filter(
      ({ target, report }) => target.name === `${component}/${target.record.node}` && report.versions.kubernetes,
    );
    await atOnce(nodes, 2 * MOST_QUESTIONS, async ({ target, report }) => {
      const node = { ...dialledOf(target, SECONDS), values: { skippedChecks: roster.values.skippedChecks } };
      const { passed, failures, account } = await surveyNode(
        node,
        dialer,
        report.versions.etcd ? undefined : new Api(first),
        {},
      );
      report.checks = Object.fromEntries(
        [...passed, ...failures.keys()].sort().map((name) => [name, passed.has(name)]),
      );
      if (account) report.whyChecksFail = account;
    });
    first.close();
  }
  await dialer.close();
}
