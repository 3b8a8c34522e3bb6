import { once } from "node:events";
import type { ClientChannel } from "ssh2";
import { type Connection, dial } from "./dial";
import type { Operation } from "./provider";
import { capture, type Script, type Streams } from "./streams";

export interface RemoteCommand extends Script {
  connection: Connection;
}

function refuseEnvironment({
  environment = {},
  addPreviousOutputInEnv = true,
  stdout,
  stderr,
}: RemoteCommand): string[] {
  // ssh2 does not report refusals, so this assumes the strictest server: one with no AcceptEnv.
  const [name] = Object.keys(environment);
  if (name) throw new Error(`could not set environment variable "${name}": ssh: setenv failed`);
  const previous = Object.entries({ PULUMI_COMMAND_STDOUT: stdout, PULUMI_COMMAND_STDERR: stderr });
  return addPreviousOutputInEnv ? previous.filter(([, value]) => value).map(([variable]) => variable) : [];
}

/** Runs one script. The connection is left open, and SSH itself has no keepalive. */
export async function runRemotely(operation: Operation, command: RemoteCommand, script: string): Promise<Streams> {
  const client = await dial(operation, command.connection);
  for (const variable of refuseEnvironment(command)) await operation.warn(`Unable to set '${variable}'.`);
  const channel = await new Promise<ClientChannel>((resolve, reject) =>
    client.exec(script, (error, opened) => (error ? reject(error) : resolve(opened))),
  );

  const finish = capture(operation, command, { stdout: channel, stderr: channel.stderr });
  channel.end(command.stdin ?? "");
  const [[code, signal]] = await Promise.all([once(channel, "close"), once(channel.stderr, "end")]);
  if (typeof code === "number") return finish(script, code === 0 ? undefined : `Process exited with status ${code}`);
  return finish(
    script,
    signal ? `Process exited from signal ${signal}` : "wait: remote command exited without exit status or exit signal",
  );
}
