// A checkpoint runs nothing. It holds a record as its input, which state takes only once all before it has succeeded.
// A preview judges the program against that record.
import * as command from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { fingerprint } from "../../renderers/format/hashes";
import { toJson } from "../../renderers/format/serialize";
import { isMap } from "../../spec/parse/combinators";
import { KEYRING_NAMES, type KeyringName } from "../../spec/resolve/keyrings";
import { judgeKeyring, type KeyringRecord, nearExpiry } from "../../spec/transitions/keyrings";
import { judgeMembership, type Membership } from "../../spec/transitions/membership";
import type { Verdict } from "../../spec/transitions/verdict";
import { REMAKEABLE } from "../engine/irreplaceable";
import { peek } from "../engine/outputs";
import { untraced } from "../engine/untraced";
import { beforePreviewedUpdate } from "../preview/announce-restarts";
import type { ClusterHandle } from "./cluster-handle";
import type { OwnCluster } from "./own-cluster";

/** Each Output in it is absent if it is unknown. */
async function knownPartsOf(value: unknown): Promise<unknown> {
  if (pulumi.Output.isInstance(value)) return (await peek(value)).known?.value;
  if (!isMap(value)) return value;
  return Object.fromEntries(
    await Promise.all(Object.entries(value).map(async ([key, entry]) => [key, await knownPartsOf(entry)])),
  );
}

function checkpoint<T>(
  { prefix, settings, parent }: ClusterHandle,
  name: string,
  record: object,
  judge: (live: T, wanted: T) => Verdict | Promise<Verdict>,
  after: pulumi.Resource[],
): pulumi.Resource {
  const hooks = beforePreviewedUpdate(`${prefix}/${name}`, parent, async ({ oldInputs }) =>
    judge(JSON.parse(oldInputs!.stdin), (await knownPartsOf(record)) as T),
  );
  const args = { stdin: pulumi.unsecret(pulumi.output(record).apply(toJson)) };
  // Nothing reaches the hosts meanwhile.
  const ignoreChanges = settings.isDormant ? ["stdin"] : [];
  const options = { parent, dependsOn: after, hooks, ignoreChanges, hideDiffs: ["stdin"], ...REMAKEABLE };
  return untraced(() => new command.local.Command(`${prefix}/${name}`, args, options));
}

export function membersCheckpoint(cluster: OwnCluster, after: pulumi.Resource[]): pulumi.Resource {
  const { settings, pki } = cluster;
  const incarnations = settings.shape.controlPlanes.map((name) => {
    // It may be a secret.
    const address = pulumi
      .all([pki.fingerprintKey, settings.identity(name).address])
      .apply((both) => fingerprint(...both));
    return [name, { address, instance: settings.instance(name) }];
  });
  const record = { controlPlanes: Object.fromEntries(incarnations), restore: settings.restore?.id };
  const judge = (live: Membership, wanted: Membership): Verdict => judgeMembership(live, wanted, settings.shape.lost);
  return checkpoint(cluster, "members", record, judge, after);
}

interface Credentials {
  keyrings: Record<KeyringName, KeyringRecord>;
  expiresAt: string;
}

export function credentialsCheckpoint(cluster: OwnCluster, after: pulumi.Resource[]): pulumi.Resource {
  const { settings, pki } = cluster;
  const judge = async (live: Credentials, wanted: Credentials): Promise<Verdict> => {
    const verdicts = KEYRING_NAMES.map((name) =>
      judgeKeyring(name, live.keyrings[name], wanted.keyrings[name], settings.shape.paused),
    );
    const when = nearExpiry(live.expiresAt, await settings.renewBeforeDays(), Date.now());
    const expiry = when ? [`The first of the hosts' certificates ${when}. pulumi up renews all but the CAs.`] : [];
    return {
      refusals: verdicts.flatMap(({ refusals }) => refusals),
      warnings: [...verdicts.flatMap(({ warnings }) => warnings), ...expiry],
    };
  };
  return checkpoint(
    cluster,
    "credentials",
    { keyrings: cluster.keyrings, expiresAt: pki.certificatesExpireAt },
    judge,
    after,
  );
}
