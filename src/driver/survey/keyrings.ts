// Whether a node may go from the keys that it holds to those of the program.
import { type Report, textOf } from "../../protocol/host-report";
import { keyringsIn } from "../../protocol/records";
import type { KeyringName } from "../../spec/resolve/keyrings";
import { judgeKeyring, type KeyringRecord } from "../../spec/transitions/keyrings";
import { encryptedIn } from "../encrypted-objects";
import type { HostSession } from "../host-session";

const OTHER_CAUSES =
  "If this stack's state is older than the hosts, import the newest. If this host was lost during a rotation, erase it.";

async function refusalsOfRemovals(host: HostSession, live: KeyringRecord, wanted: KeyringRecord): Promise<string[]> {
  const removed = Object.keys(live.fingerprints).filter((key) => key !== live.active && !(key in wanted.fingerprints));
  if (removed.length === 0) return [];
  const { hasFailed, stdout } = await host.ask(["encrypted"]);
  const objects = encryptedIn(stdout);
  return removed.flatMap((name) => {
    const [option, object] = [`encryption.keyring.keys.${name}`, objects.find(({ key }) => key === name)];
    if (hasFailed)
      return `etcd does not answer, so its data may still need ${option}. Put that back until the cluster is well.`;
    if (!object) return [];
    return (
      `${option} still encrypts objects, such as ${object.path}. ` +
      "Put it back and set `repair` to a new value, which rewrites them. Remove it in the next pulumi up."
    );
  });
}

export async function refusalsOfKeyrings(host: HostSession, report: Report): Promise<string[]> {
  const { keyrings: wanted = {}, paused = [] } = host.values;
  const live = keyringsIn(textOf(report, "keyrings"), wanted);
  const refusals = (Object.keys(live) as KeyringName[]).flatMap(
    (name) => judgeKeyring(name, live[name]!, wanted[name]!, paused).refusals,
  );
  const isControlPlane = report.has("etcd-version");
  // A worker that has lost touch with the cluster takes whatever keys it is given.
  if (refusals.length > 0 && !isControlPlane && (await host.ask(["registration"])).hasFailed) return [];
  return [
    ...(refusals.length > 0 ? [...refusals, OTHER_CAUSES] : []),
    ...(isControlPlane && live.encryption ? await refusalsOfRemovals(host, live.encryption, wanted.encryption!) : []),
  ];
}
