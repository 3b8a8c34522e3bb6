// Stands in for pulumi-command 1.2.1: remote.Command and local.Command, with the original's traps.
import { killLocalCommands, type LocalCommand, runLocally } from "./local";
import { changedKeys, containsUnknown, isSecret, type Properties, revealed, UNKNOWN } from "./properties";
import { type Operation, serveProvider } from "./provider";
import { type RemoteCommand, runRemotely } from "./session";
import type { Streams } from "./streams";

const REMOTE = "command:remote:Command";
const LOCAL = "command:local:Command";
const CONNECTION_FIELDS = [
  ...["host", "port", "user", "password", "privateKey", "privateKeyPassword"],
  ...["agentSocketPath", "dialErrorLimit", "perDialTimeout", "hostKey", "proxy"],
];

type Command = RemoteCommand & LocalCommand & Partial<Record<"create" | "update" | "delete", string>>;

async function run(operation: Operation, command: Command, script?: string): Promise<Streams> {
  if (script === undefined) return { stdout: command.stdout ?? "", stderr: command.stderr ?? "" };
  return (operation.type === REMOTE ? runRemotely : runLocally)(operation, command, script);
}

function checkConnection(connection: unknown): void {
  const fields = revealed<Properties | string>(connection);
  if (typeof fields === "string") return;
  const problem = Object.keys(fields).find((field) => !CONNECTION_FIELDS.includes(field));
  // The original's error shows the whole connection, key and all.
  if (problem) throw new Error(`connection: unrecognized field '${problem}' in ${JSON.stringify(fields)}`);
  if (fields.host === undefined) throw new Error("connection: missing required field 'host'");
}

serveProvider({
  acceptsSecrets: true,

  // A remote command carries on.
  cancel: killLocalCommands,

  check({ type }, inputs) {
    if (type !== REMOTE && type !== LOCAL) throw new Error(`the stand-in lacks ${type}`);
    if (type === REMOTE) checkConnection(inputs.connection);
    return { addPreviousOutputInEnv: true, ...inputs };
  },

  async diff(_, inputs, existing) {
    const changed = changedKeys(existing.inputs, inputs);
    return { changed, replaces: changed.filter((key) => key === "triggers") };
  },

  // Any change runs `update`, or else `create`. Every input is echoed, and output never inherits their secrecy.
  async apply(operation, inputs, existing) {
    const { stdout, stderr } = revealed<Partial<Streams>>(existing?.state ?? {});
    if (operation.preview) {
      // A newly added input alone leaves the old output showing.
      const stale =
        existing &&
        changedKeys(existing.inputs, inputs).some((key) => key in existing.inputs || containsUnknown(inputs[key]));
      const echoed = Object.entries(inputs).map(([key, value]) => [
        key,
        isSecret(value) && value.value === UNKNOWN ? UNKNOWN : value,
      ]);
      return {
        ...Object.fromEntries(echoed),
        ...(existing && !stale ? { stdout, stderr } : { stdout: UNKNOWN, stderr: UNKNOWN }),
      };
    }
    const command = { ...revealed<Command>(inputs), stdout, stderr };
    return { ...inputs, ...(await run(operation, command, (existing && command.update) ?? command.create)) };
  },

  // The stored script, connection and stdin are used, and not the program's.
  async remove(operation, state) {
    const command = revealed<Command>(state);
    await run(operation, command, command.delete);
  },
});
