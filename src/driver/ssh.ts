// Runs a command on a host, with the connection that Pulumi stored for it.
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { Client, type ClientChannel, type ConnectConfig, type ServerHostKeyAlgorithm } from "ssh2";
import { keyForSsh2 } from "./ssh-key";

export interface Connection {
  host: string;
  port?: number;
  user?: string;
  password?: string;
  privateKey?: string;
  privateKeyPassword?: string;
  hostKey?: string;
  proxy?: Connection;
}

const DEADLINE_SECONDS = 60;

/** How sshd turns a dial away while it has as many logins under way as its MaxStartups allows. */
const TURNED_AWAY = /before handshake|ECONNRESET/;
const PATIENCE_SECONDS = 15;

function pinned(hostKey: string): ConnectConfig {
  const [type, key] = hostKey.split(" ");
  return {
    algorithms: { serverHostKey: [type as ServerHostKeyAlgorithm] },
    hostVerifier: (offered: Buffer) => offered.toString("base64") === key,
  };
}

async function logIn(connection: Connection, newClient: () => Client): Promise<Client> {
  const { host, port = 22, user: username, password, privateKeyPassword: passphrase } = connection;
  const privateKey = connection.privateKey && keyForSsh2(connection.privateKey, passphrase);
  const bastion = connection.proxy && (await logIn(connection.proxy, newClient));
  const sock = bastion && (await promisify(bastion.forwardOut.bind(bastion))("0.0.0.0", 0, host, port));
  const agent = privateKey ? undefined : process.env.SSH_AUTH_SOCK;
  const login = { username, password, privateKey, passphrase, agent, tryKeyboard: Boolean(password) };
  const client = newClient();
  client.on("keyboard-interactive", (_name, _help, _language, prompts, answer) => answer(prompts.map(() => password!)));
  client.connect({ host, port, sock, ...login, ...(connection.hostKey && pinned(connection.hostKey)) });
  await once(client, "ready");
  return client;
}

async function execute(client: Client, command: string, input: string): Promise<string> {
  const channel = await promisify<string, ClientChannel>(client.exec.bind(client))(command);
  channel.end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(channel), text(channel.stderr), once(channel, "exit")]);
  if (code !== 0) throw new Error(stderr.trim() || `it exited with ${code}`);
  return stdout;
}

function runOnce(connection: Connection, command: string, input: string): Promise<string> {
  const clients: Client[] = [];
  const output = new Promise<string>((resolve, reject) => {
    const newClient = (): Client => {
      clients.push(new Client().on("error", reject).on("close", () => reject(new Error("the connection closed"))));
      return clients.at(-1)!;
    };
    setTimeout(() => reject(new Error(`no answer within ${DEADLINE_SECONDS} s`)), DEADLINE_SECONDS * 1000).unref();
    logIn(connection, newClient)
      .then((client) => execute(client, command, input))
      .then(resolve, reject);
  });
  return output.finally(() => clients.reverse().forEach((client) => client.destroy()));
}

/** Gives its stdout. The command may run twice, so it must change nothing. */
export async function runOver(connection: Connection, command: string, input: string): Promise<string> {
  for (const deadline = Date.now() + PATIENCE_SECONDS * 1000; ; await sleep(Math.random() * 500)) {
    try {
      return await runOnce(connection, command, input);
    } catch (error) {
      if (!TURNED_AWAY.test((error as Error).message) || Date.now() > deadline) throw error;
    }
  }
}
