// A component's `hosts`: learns each host's key at first contact, and keeps it.
import { type Connection, isPinned, withHostKeys } from "../protocol/connection";
import type { RegisteredHost, RegisterJob } from "../protocol/jobs";
import { type Ledger, movesOf, type Registered } from "../protocol/ledger";
import { Dialer, OtherHostKey, WHILE_BUSY } from "./dialer";
import { atOnce, MOST_AT_ONCE } from "./lanes";
import type { Progress } from "./progress";

/** The plugin would refuse another key too, but name no remedy. Any other failure is left for it to report. */
async function check(connection: Connection): Promise<void> {
  const once = new Dialer(WHILE_BUSY);
  try {
    await once.with(connection, async () => {});
  } catch (error) {
    if (error instanceof OtherHostKey) throw error;
  } finally {
    await once.close();
  }
}

export async function register(
  { hosts }: RegisterJob,
  last: Ledger<Registered>,
  dialer: Dialer,
  progress: Progress,
): Promise<Ledger<Registered>> {
  const ledger: Ledger<Registered> = {};
  for (const { id, bastionId, login, pool, due } of hosts) {
    const { hostKey, proxy } = login.connection;
    ledger[id] = { key: hostKey ?? last[id]?.key, pool, due, moves: movesOf(last[id], pool) };
    if (bastionId) ledger[bastionId] = { key: proxy!.hostKey ?? ledger[bastionId]?.key ?? last[bastionId]?.key };
  }
  const active = hosts
    .filter(({ isPaused }) => !isPaused)
    .map((host) => {
      const [key, bastionKey] = [host.id, host.bastionId].map((id) => (id ? ledger[id]!.key : undefined));
      return { ...host, connection: withHostKeys(host.login.connection, key, bastionKey) };
    });
  type Host = RegisteredHost & { connection: Connection };
  const isUnknown = ({ connection }: Host): boolean => !isPinned(connection);
  const isDue = ({ id, due, login }: Host): boolean => due !== last[id]?.due && !isPinned(login.connection);
  const work = (host: Host): Promise<void> =>
    progress.on(host.name, async () => {
      if (!isUnknown(host)) return check(host.connection).then(() => "checked");
      ledger[host.id]!.key = await dialer.with(host.connection, async ({ hostKey }) => hostKey);
      if (host.bastionId) ledger[host.bastionId]!.key = (await dialer.bastion(host.connection.proxy!)).hostKey;
      return "its host key is pinned";
    });
  const dialled = active.filter((host) => isUnknown(host) || isDue(host));
  progress.expect(dialled.length);
  await atOnce(dialled, MOST_AT_ONCE, work, progress.mayGoOn);
  return ledger;
}
