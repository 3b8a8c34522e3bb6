// The one generation that all hosts of a pool boot into, with placeholders for each host's name and addresses.
import * as pulumi from "@pulumi/pulumi";
import { stageData } from "../renderers/commands";
import { renderGeneration } from "../renderers/generation";
import { fingerprint } from "../renderers/serialize";
import { renderUserData } from "../renderers/user-data";
import { OWN } from "../spec/node-pool";
import { PROGRAM_VERSION } from "../spec/paths";
import { bindContents } from "./binding";
import { NODE_TYPE, stageContext } from "./node";
import { withProgram, payload, USER_DATA_PROGRAM } from "./payload";
import type { PoolScope } from "./pool-scope";
import { shownBinaries, shownFiles, shownMetadata } from "./shown";
import { generationRendering, viewOf } from "./views";

export interface Template {
  /** What a host fetches from the cluster. */
  script: pulumi.Output<string>;
  userData: pulumi.Output<string>;
}

export function templateOf(scope: PoolScope): Template {
  const { prefix, settings, pki, access, addressRanges, parent } = scope;
  const values = scope.values(OWN.name);
  const generation = pulumi
    .all([settings.cluster, settings.node(OWN.name)])
    .apply((specs) => renderGeneration(...specs));
  const view = viewOf(generation, settings.showable, generationRendering(OWN.name));
  const shown = {
    files: shownFiles(view, values, pki.fingerprintKey),
    binaries: shownBinaries(view, pki.fingerprintKey),
    metadata: shownMetadata(OWN.name, settings.metadata(OWN.name), settings.showable, pki.fingerprintKey),
  };
  new pulumi.ComponentResource(NODE_TYPE, `${prefix}/user-data`, shown, { parent });

  const bound = generation.apply((value) => bindContents(value, values));
  const script = pulumi
    .all([scope.target(OWN.name), generation, bound, stageContext(scope, OWN.name), addressRanges])
    .apply(([target, generation, files, context, addressRanges]) =>
      payload(
        withProgram(
          "selfJoiningWorker",
          stageData(target, { generation, ...files, triggers: [] }, { ...context, addressRanges }),
        ),
      ),
    );
  // Without the host program, so that a new release of it outdates no host.
  const version = pulumi
    .all([pki.fingerprintKey, bound, generation])
    .apply(([key, { contents }, { downloads, images }]) =>
      fingerprint(key, JSON.stringify([{ ...contents, [PROGRAM_VERSION]: undefined }, downloads, images])),
    );
  const userData = pulumi
    .all([access, values["bootstrap-token"]!, version])
    .apply(([{ controlPlanes, ca }, token, version]) => {
      const addresses = controlPlanes.map(({ address }) => address);
      return renderUserData({ owner: scope.pool.owner, addresses, ca: ca.anchors, token, version }, USER_DATA_PROGRAM);
    });
  return { script, userData };
}
