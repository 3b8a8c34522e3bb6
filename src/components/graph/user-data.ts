// The one generation that all hosts of a pool boot into, with placeholders for each host's name and addresses.
import * as pulumi from "@pulumi/pulumi";
import { payload, USER_DATA_PROGRAM, withProgram } from "../../protocol/payload";
import { renderUserData } from "../../protocol/user-data";
import { stageData } from "../../protocol/verb-data";
import { fingerprint } from "../../renderers/format/hashes";
import { renderGeneration } from "../../renderers/generation";
import { PROGRAM_VERSION } from "../../spec/host-paths";
import { OWN } from "../../spec/validate-node-pool";
import { shownBinaries, shownFiles, shownMetadata } from "../preview/diff-inputs";
import { generationRendering, viewOf } from "../preview/partial-render";
import { bindContents } from "../pki/fill-references";
import { NODE_TYPE, stageContext } from "./node";
import type { PoolHandle } from "./pool-handle";

export interface Template {
  /** What a host fetches from the cluster. */
  script: pulumi.Output<string>;
  userData: pulumi.Output<string>;
}

export function templateOf(handle: PoolHandle): Template {
  const { prefix, settings, pki, access, addressRanges, parent } = handle;
  const values = handle.values(OWN.name);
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
    .all([handle.target(OWN.name), generation, bound, stageContext(handle, OWN.name), addressRanges])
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
      return renderUserData({ owner: handle.pool.owner, addresses, ca: ca.anchors, token, version }, USER_DATA_PROGRAM);
    });
  return { script, userData };
}
