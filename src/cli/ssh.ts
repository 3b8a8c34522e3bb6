// Runs a command on a host, with the connection that Pulumi stored for it.
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import { Client, type ClientChannel, type ConnectConfig, type ServerHostKeyAlgorithm } from "ssh2";

export interface Connection {
  host: string;
  port?: number;
  user?: string;
  password?: string;
  privateKey?: string;
  privateKeyPassword?: string;
  hostKey?: string;
}

const DEADLINE_SECONDS = 60;

function pinned(hostKey: string): ConnectConfig {
  const [type, key] = hostKey.split(" ");
  return {
    algorithms: { serverHostKey: [type as ServerHostKeyAlgorithm] },
    hostVerifier: (offered: Buffer) => offered.toString("base64") === key,
  };
}

async function execute(client: Client, command: string, input: string): Promise<string> {
  await once(client, "ready");
  const channel = await promisify<string, ClientChannel>(client.exec.bind(client))(command);
  channel.end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(channel), text(channel.stderr), once(channel, "exit")]);
  if (code !== 0) throw new Error(stderr.trim() || `it exited with ${code}`);
  return stdout;
}

/** Gives its stdout. */
export async function runOver(connection: Connection, command: string, input: string): Promise<string> {
  const { host, port, user: username, password, privateKey, privateKeyPassword: passphrase, hostKey } = connection;
  const client = new Client();
  const broken = new Promise<never>((_, reject) => {
    client.on("error", reject).on("close", () => reject(new Error("the connection closed")));
    setTimeout(() => reject(new Error(`no answer within ${DEADLINE_SECONDS} s`)), DEADLINE_SECONDS * 1000).unref();
  });
  const agent = privateKey ? undefined : process.env.SSH_AUTH_SOCK;
  client.on("keyboard-interactive", (_name, _help, _language, prompts, answer) => answer(prompts.map(() => password!)));
  const login = { username, password, privateKey, passphrase, agent, tryKeyboard: Boolean(password) };
  try {
    client.connect({ host, port, ...login, ...(hostKey && pinned(hostKey)) });
    return await Promise.race([execute(client, command, input), broken]);
  } finally {
    broken.catch(() => {});
    client.destroy();
  }
}
