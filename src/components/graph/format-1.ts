// Moves a stack on from format 1, in which each worker had a component, three commands and a certificate. Its `join`
// keeps its URN and the rest are deleted, all of which Pulumi does by itself. This is what that leaves to do.
import * as command from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { NODE_TYPE } from "../../protocol/resource-types";
import { stillFits } from "../../protocol/serving-pair";
import { hostNamesOf, resolveIdentity } from "../../spec/resolve/node";
import { REMAKEABLE } from "../engine/irreplaceable";
import { isMocked } from "../engine/mocks";
import { peek } from "../engine/outputs";
import { storedResources } from "../engine/stored-state";
import { untraced } from "../engine/untraced";
import type { ResolvedSpec } from "../inputs/resolved-spec";
import type { Outlook } from "../preview/announce-workers";
import { knownEntriesOf, receiptIn } from "../preview/applied-record";
import { earlierHolder, holdingsOf } from "../preview/rename-guard";
import { type ClusterHandle, urnStartOf } from "./cluster-handle";
import { bindNodeGeneration } from "./generation";

/** The SDK keeps these, and passes a parent's on to its children. */
interface Lineage {
  __aliases?: unknown[];
  __protect?: boolean;
  __parentResource?: Lineage;
}

const hasAliases = (parent?: Lineage): boolean =>
  parent !== undefined && (Boolean(parent.__aliases?.length) || hasAliases(parent.__parentResource));

/** Must end before the component is registered, as that would already rename it. */
export async function refuseUnsafeMove(
  type: string,
  name: string,
  opts: pulumi.ComponentResourceOptions | undefined,
  settings: ResolvedSpec,
): Promise<void> {
  const parent = opts?.parent as Lineage | undefined;
  const isProtected = opts?.protect ?? parent?.__protect;
  if (isMocked() || !(isProtected || opts?.aliases?.length || hasAliases(parent))) return;
  const stored = await storedResources();
  const holdings = (await Promise.all(holdingsOf(settings).map(peek))).flatMap(({ known }) => known?.value ?? []);
  const own = (await peek(pulumi.createUrn(name, type, opts?.parent))).known!.value;
  const earlier = own in stored ? own : earlierHolder(stored, type, holdings);
  const [, types, earlierName] = /^(.*?::.*?::.*?)::(.*)$/s.exec(earlier ?? "") ?? [];
  const nodeUrn = (node: string): string => `${types}$${NODE_TYPE}::${earlierName}/${node}`;
  if (
    ![...settings.shape.workers, ...settings.shape.lost].some(
      (node) => !settings.isControlPlane(node) && nodeUrn(node) in stored,
    )
  )
    return;
  const refuse = (reason: string): never => {
    throw new pulumi.RunError(
      `This release of kubestrap replaces most resources of the workers of "${name}", ${reason}`,
    );
  };
  if (earlier !== own)
    refuse(
      "so they would not follow its new name or parent. Put that back for one pulumi up, and change it in the next.",
    );
  if (isProtected)
    refuse(
      "which protect forbids. Take that off, run pulumi up with the earlier release and then with this one, and put it back.",
    );
}

/** A NodePool's clock starts as a worker's certificate, so that those which hosts have stay due when they were. */
export function asWorkersCertificate(prefix: string, worker: string): pulumi.CustomResourceOptions {
  return {
    aliases: [{ name: `${prefix}/${worker}/kubelet-server` }],
    ignoreChanges: ["subject", "dnsNames", "ipAddresses"],
  };
}

/** Its receipt was of its own files, with its certificate. Nothing, if it has none. */
export async function format1Receipts(cluster: ClusterHandle, name: string): Promise<Partial<Outlook> | undefined> {
  const { prefix, settings, workerCredentials } = cluster;
  const stored = await storedResources();
  const types = await urnStartOf(cluster);
  const roll = stored[`${types}$${NODE_TYPE}$command:remote:Command::${prefix}/${name}/roll`];
  if (!roll) return undefined;
  const outputsOf = (type: string): Record<string, unknown> | undefined =>
    Object.entries(stored).find(
      ([urn]) => urn.startsWith(types) && urn.endsWith(`:${type}::${prefix}/${name}/kubelet-server`),
    )?.[1].outputs;
  const names = settings.input.derive([`nodes ${name} address|secondaryAddress`], (value) =>
    hostNamesOf(resolveIdentity(value, name)),
  );
  const certificate = pulumi.all([names, workerCredentials.serving]).apply(([names, terms]) => {
    const file = `${outputsOf("LocallySignedCert")?.certPem}${terms.chain}`;
    return stillFits(file, names, terms) ? file : "";
  });
  const credentials = {
    ...workerCredentials.trust,
    "bootstrap-token": workerCredentials.tokenOf(name),
    "kubelet-server.crt": certificate,
    "kubelet-server.key": pulumi.output(String(outputsOf("PrivateKey")?.privateKeyPem)),
  };
  const wanted = await knownEntriesOf(bindNodeGeneration(cluster, name, credentials).receipt());
  return { live: receiptIn(roll.outputs.stdout as string), wanted };
}

/**
 * Its `objects`, `roster`, `stage` and `roll` were remote commands. They stay, running nothing, behind the driver's of the same names:
 * deleting a `roster` would run its stored teardown, the others may be protected, and a preview knows their ids, on which
 * users' resources wait.
 */
export function formerCommand(
  name: string,
  successor: pulumi.Resource,
  parent: pulumi.Resource,
): pulumi.CustomResource {
  const args = { connection: { host: "none" } };
  const options = { parent, dependsOn: [successor], hideDiffs: ["stdin", "stdout", "stderr"], ...REMAKEABLE };
  return untraced(() => new command.remote.Command(name, args, options));
}

/** With its receipt, for the first preview of its successor. */
export async function stdoutOfFormerCommand(urn: string): Promise<string | undefined> {
  const former = (await storedResources())[urn.replace("$command:local:Command::", () => "$command:remote:Command::")];
  return former?.outputs.stdout as string | undefined;
}
