// A checkpoint runs nothing. It holds a record as its input, which state takes only once all before it has succeeded.
// A preview judges the program against that record.
import * as command from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import { fingerprint, toJson } from "../renderers/serialize";
import { KEYRING_NAMES, type KeyringName } from "../spec/keyring";
import { judgeMembership, type Membership } from "../spec/membership";
import { isMap } from "../spec/parser";
import { judgeKeyring, type KeyringRecord, nearExpiry } from "../spec/rotation";
import type { Verdict } from "../spec/transitions";
import { peek } from "./arguments";
import { beforePreviewedUpdate } from "./forecast";
import { REMAKEABLE } from "./irreplaceable";
import type { Scope } from "./scope";
import { untraced } from "./untraced";

/** Each Output in it is absent if it is unknown. */
async function knownPartsOf(value: unknown): Promise<unknown> {
  if (pulumi.Output.isInstance(value)) return (await peek(value)).known?.value;
  if (!isMap(value)) return value;
  return Object.fromEntries(
    await Promise.all(Object.entries(value).map(async ([key, entry]) => [key, await knownPartsOf(entry)])),
  );
}

function checkpoint<T>(
  { prefix, settings, parent }: Scope,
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

export function membersCheckpoint(scope: Scope, after: pulumi.Resource[]): pulumi.Resource {
  const { settings, pki } = scope;
  const incarnations = settings.shape.controlPlanes.map((name) => {
    // It may be a secret.
    const address = pulumi
      .all([pki.fingerprintKey, settings.identity(name).address])
      .apply((both) => fingerprint(...both));
    return [name, { address, instance: settings.instance(name) }];
  });
  const record = { controlPlanes: Object.fromEntries(incarnations), restore: settings.restore?.id };
  const judge = (live: Membership, wanted: Membership): Verdict => judgeMembership(live, wanted, settings.shape.lost);
  return checkpoint(scope, "members", record, judge, after);
}

interface Credentials {
  keyrings: Record<KeyringName, KeyringRecord>;
  expiresAt: string;
}

export function credentialsCheckpoint(scope: Scope, after: pulumi.Resource[]): pulumi.Resource {
  const { settings, pki } = scope;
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
    scope,
    "credentials",
    { keyrings: scope.keyrings(), expiresAt: pki.certificatesExpireAt },
    judge,
    after,
  );
}
