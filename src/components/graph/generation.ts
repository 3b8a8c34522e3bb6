// One host's generation, from the arguments to what `stage` is given, and to what a preview shows of it.
import * as pulumi from "@pulumi/pulumi";
import { PROGRAMS } from "../../protocol/host-program";
import { type HostPlan, nodeRendering, stagedValues } from "../../protocol/plan";
import type { Values } from "../../protocol/verb-data";
import type { Effect, Rendering } from "../../renderers/feeds";
import { shortHash } from "../../renderers/format/hashes";
import { serverList } from "../../renderers/node/api-proxy";
import { DeferredArgs } from "../inputs/deferred-args";
import type { References } from "../pki/credentials";
import { bindContents } from "../pki/fill-references";
import { type ExpectedReceipt, generationReceipt } from "../preview/applied-record";
import { type Shown, shownBinaries, shownFiles } from "../preview/diff-inputs";
import { viewOf } from "../preview/partial-render";
import type { ClusterHandle } from "./cluster-handle";
import { secretWordsOfFiles } from "./secret-words";

export interface BoundGeneration {
  plan: pulumi.Output<HostPlan>;
  /** What previews show of it. */
  shown: { files: Shown; binaries: Shown };
  /** What a verb that stages takes of it. */
  values(): pulumi.Output<Values>;
  secretWords: Promise<string | undefined>;
  receipt(): ExpectedReceipt;
}

export function bindValues(
  plan: pulumi.Output<HostPlan>,
  references: References,
  words: BoundGeneration["secretWords"],
): pulumi.Output<Values> {
  return plan.apply((whole) =>
    bindContents(whole, references).apply(async ({ contents, issuedAt }): Promise<Values> => ({
      ...stagedValues(whole, contents),
      issuedAt,
      secretWords: await words,
    })),
  );
}

export function bindGeneration<I>(
  input: DeferredArgs<I>,
  rendering: Rendering<I, HostPlan, Effect>,
  references: References,
  fingerprintKey: pulumi.Output<string>,
): BoundGeneration {
  const plan = input.derive(rendering.reads, (own) => rendering.render(own)!);
  const view = viewOf(plan, input.showable, rendering);
  const secretWords = view.then(secretWordsOfFiles);
  return {
    ...{ plan, secretWords },
    values: () => bindValues(plan, references, secretWords),
    shown: { files: shownFiles(view, references, fingerprintKey), binaries: shownBinaries(view, fingerprintKey) },
    receipt: () => generationReceipt(view, references, fingerprintKey),
  };
}

const PROGRAM_VERSIONS = { controlPlane: shortHash(PROGRAMS.controlPlane), worker: shortHash(PROGRAMS.worker) };

export function sharedReferences(
  { settings, apiServers }: ClusterHandle,
  kind: keyof typeof PROGRAM_VERSIONS,
): References {
  return {
    "api-servers": settings.once("api-servers", () => apiServers.apply(serverList)),
    "host-program": settings.once(kind, () => pulumi.output(PROGRAM_VERSIONS[kind])),
  };
}

export function bindNodeGeneration(cluster: ClusterHandle, name: string, credentials: References): BoundGeneration {
  const { settings, pki } = cluster;
  const references = {
    ...credentials,
    ...sharedReferences(cluster, settings.isControlPlane(name) ? "controlPlane" : "worker"),
  };
  return bindGeneration(settings.input, nodeRendering(settings.input.immediate, name), references, pki.fingerprintKey);
}
