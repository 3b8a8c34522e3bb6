// The one generation that all hosts of a pool boot into, with placeholders for each host's name and addresses.
import * as pulumi from "@pulumi/pulumi";
import { payload, USER_DATA_PROGRAM, withProgram } from "../../protocol/payload";
import { NODE_TYPE } from "../../protocol/resource-types";
import { renderUserData } from "../../protocol/user-data";
import { fingerprint } from "../../renderers/format/hashes";
import { PROGRAM_VERSION } from "../../spec/host-paths";
import { OWN } from "../../spec/validate-node-pool";
import { shownMetadata } from "../preview/diff-inputs";
import type { AccessedCluster } from "./accessed-cluster";
import { targetOf } from "./cluster-handle";
import { bindNodeGeneration } from "./generation";
import { bootSecondsOf, preflightValues, workersSurroundings } from "./preflight";
import { dataOf } from "./remote";

export interface Template {
  /** What a host fetches from the cluster. */
  script: pulumi.Output<string>;
  userData: pulumi.Output<string>;
}

export function templateOf(cluster: AccessedCluster): Template {
  const { prefix, settings, pki, access, owner, addressRanges, parent } = cluster;
  const generation = bindNodeGeneration(cluster, OWN.name, pki.credentials[OWN.name]!);
  const shown = { ...generation.shown, metadata: shownMetadata(settings, OWN.name, pki.fingerprintKey) };
  new pulumi.ComponentResource(NODE_TYPE, `${prefix}/user-data`, shown, { parent });

  const values = generation.values();
  const preflight = preflightValues(cluster, owner, workersSurroundings(cluster));
  const script = dataOf(
    "enlist",
    targetOf(cluster, OWN.name),
    values,
    preflight,
    pulumi.output({ addressRanges, bootSeconds: settings.ssh(OWN.name).apply(bootSecondsOf) }),
  ).apply((statements) => payload(withProgram("selfJoiningWorker", statements)));
  // Without the host program, so that a new release of it outdates no host.
  const version = pulumi
    .all([pki.fingerprintKey, values, generation.plan])
    .apply(([key, { stagedContents }, { downloads, images }]) => {
      const contents = { ...Object.fromEntries(stagedContents!), [PROGRAM_VERSION]: undefined };
      return fingerprint(key, JSON.stringify([contents, downloads, images]));
    });
  const userData = pulumi
    .all([access, pki.credentials[OWN.name]!["bootstrap-token"]!, version])
    .apply(([{ controlPlanes, ca }, token, version]) => {
      const addresses = controlPlanes.map(({ address }) => address);
      return renderUserData({ owner, addresses, ca: ca.anchors, token, version }, USER_DATA_PROGRAM);
    });
  return { script, userData };
}
