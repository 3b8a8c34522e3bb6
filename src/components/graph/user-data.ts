// The one generation that all hosts of a pool boot into and follow, with placeholders for each host's name and addresses.
import * as pulumi from "@pulumi/pulumi";
import type { Following } from "../../protocol/cluster-work";
import { PROGRAMS } from "../../protocol/host-program";
import { payload, USER_DATA_PROGRAM, withProgram } from "../../protocol/payload";
import { NODE_TYPE, USER_DATA_NODE } from "../../protocol/resource-types";
import { renderUserData } from "../../protocol/user-data";
import type { Values } from "../../protocol/verb-data";
import { fingerprint } from "../../renderers/format/hashes";
import { OWN } from "../../spec/validate-node-pool";
import { forecastHooks } from "../preview/announce-restarts";
import { encodeReceipt } from "../preview/applied-record";
import { shownMetadata } from "../preview/diff-inputs";
import { showApplied } from "../preview/show-applied";
import type { AccessedCluster } from "./accessed-cluster";
import { targetOf } from "./cluster-handle";
import { bindNodeGeneration } from "./generation";
import { warnOfNotices } from "./notices";
import { bootSecondsOf, preflightValues, workersSurroundings } from "./preflight";
import { dataOf } from "./remote";

export interface Template {
  /** What a host fetches from the cluster. */
  script: pulumi.Output<string>;
  userData: pulumi.Output<string>;
  following: pulumi.Output<Following>;
  secretWords: Promise<string | undefined>;
  /** For `objects`, which has the hosts follow. */
  receipt: pulumi.Output<string>;
  hooks?: pulumi.ResourceHookBinding;
  show(objects: pulumi.Resource): void;
}

export function templateOf(cluster: AccessedCluster): Template {
  const { prefix, settings, pki, access, owner, addressRanges, parent } = cluster;
  const generation = bindNodeGeneration(cluster, OWN.name, pki.credentials[OWN.name]!);
  const shown = { ...generation.shown, metadata: shownMetadata(settings, OWN.name, pki.fingerprintKey) };
  const node = new pulumi.ComponentResource(NODE_TYPE, `${prefix}/${USER_DATA_NODE}`, {}, { parent });

  const { drain, drainTimeout, gate, maxUnavailable } = settings.rollout(owner);
  const target = targetOf(cluster, OWN.name);
  const values = generation.values();
  const preflight = preflightValues(cluster, owner, workersSurroundings(cluster));
  const own = pulumi.output({ addressRanges, drainTimeout, bootSeconds: settings.ssh(OWN.name).apply(bootSecondsOf) });
  const statementsWith = (...more: pulumi.Output<Values>[]): pulumi.Output<string[]> =>
    dataOf("enlist", target, values, preflight, own, ...more);
  const version = pulumi
    .all([pki.fingerprintKey, statementsWith(), settings.repair])
    .apply(([key, ...parts]) => fingerprint(key, JSON.stringify([parts, PROGRAMS.selfJoiningWorker])));
  const script = statementsWith(pulumi.output({ poolVersion: version })).apply((statements) =>
    payload(withProgram("selfJoiningWorker", statements)),
  );
  const userData = pulumi
    .all([access, pki.credentials[OWN.name]!["bootstrap-token"]!])
    .apply(([{ controlPlanes, ca }, token]) => {
      const addresses = controlPlanes.map(({ address }) => address);
      return renderUserData({ owner, addresses, ca: ca.anchors, token }, USER_DATA_PROGRAM);
    });
  const following = pulumi.output({ version, gate, maxUnavailable, metadata: settings.metadata(OWN.name) });
  const expected = generation.receipt();
  const forecast = forecastHooks(`${prefix}/objects`, expected, node, { drain });
  return {
    ...{ script, userData, following, secretWords: generation.secretWords, receipt: encodeReceipt(expected) },
    hooks: forecast ?? warnOfNotices(`${prefix}/objects`, parent),
    show: (objects) => showApplied(`${prefix}/${USER_DATA_NODE}/files`, shown, node, [objects]),
  };
}
