import { once } from "node:events";
import { connect } from "node:net";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { type AnyAuthMethod, Client, type ConnectConfig, type ServerHostKeyAlgorithm, utils } from "ssh2";
import { keyForSsh2 } from "../../src/driver/ssh-key";
import type { Connection as Given } from "../../src/protocol/connection";
import { isEncrypted } from "../../src/spec/parse/ssh";
import type { Operation } from "./provider";

/** With the fields that the library never sets. */
export interface Connection extends Given {
  agentSocketPath?: string;
  perDialTimeout?: number;
  proxy?: Connection;
}

function pinned(hostKey: string): ConnectConfig {
  const key = utils.parseKey(hostKey.trim());
  if (key instanceof Error) throw new Error(`failed to parse host key: ${key.message}`);
  // Only the key's own type is offered. For RSA that is SHA-1, which current servers refuse.
  return {
    algorithms: { serverHostKey: [key.type as ServerHostKeyAlgorithm] },
    hostVerifier: (offered: Buffer) => offered.equals(key.getPublicSSH()),
  };
}

async function sshConfig(connection: Connection): Promise<() => ConnectConfig> {
  const { user: username = "root", privateKey, password } = connection;
  const hostKey = connection.hostKey === undefined ? {} : pinned(connection.hostKey);
  const methods: AnyAuthMethod[] = [];
  if (privateKey !== undefined) {
    const passphrase = connection.privateKeyPassword;
    if (passphrase !== undefined && !isEncrypted(privateKey)) throw new Error("ssh: key is not password protected");
    const key = utils.parseKey(keyForSsh2(privateKey, passphrase), passphrase);
    if (key instanceof Error || !key.isPrivateKey()) throw new Error("ssh: no key found");
    methods.push({ type: "publickey", username, key });
  }
  if (password !== undefined) {
    methods.push(
      { type: "password", username, password },
      {
        type: "keyboard-interactive",
        username,
        prompt: (_n, _i, _l, prompts, answer) => answer(prompts.map(() => password)),
      },
    );
  }
  const agent = connection.agentSocketPath ?? process.env.SSH_AUTH_SOCK;
  if (agent) {
    // A stale socket is fatal even with a key, and a key hides the agent's: Go tries each method name once.
    const socket = connect(agent);
    await once(socket, "connect");
    socket.end();
    if (privateKey === undefined) methods.push({ type: "agent", username, agent });
  }
  return () => ({ ...hostKey, username, readyTimeout: 0, authHandler: [...methods] });
}

/** Every failure is tried again, bad credentials and wrong host keys too. */
async function withRetries<T>(
  operation: Operation,
  what: string,
  connection: Connection,
  dial: () => Promise<T>,
): Promise<T> {
  const limit = connection.dialErrorLimit ?? 10;
  for (let failures = 0, pause = 100; ; failures++) {
    try {
      return await dial();
    } catch (cause) {
      if (limit >= 0 && failures >= limit)
        throw new Error(`after ${failures} failed attempts: ${(cause as Error).message}`, { cause });
      await operation.status(`${what} ${failures + 1}/${limit < 0 ? "inf" : limit} failed: retrying`);
      pause = Math.min(pause * 1.5, 5000);
      await sleep(pause);
    }
  }
}

/** The timeout bounds the TCP connection, and not the handshake. */
async function tcp({ host, port = 22, perDialTimeout = 15 }: Connection): Promise<Duplex> {
  const socket = connect({ host, port, noDelay: true, timeout: perDialTimeout * 1000 });
  socket.once("timeout", () => socket.destroy(new Error(`dial tcp ${host}:${port}: i/o timeout`)));
  await once(socket, "connect");
  // Go's probes give up on a dead link after 150 s, and Node's take ten.
  return socket.setTimeout(0).setKeepAlive(true, 140_000);
}

function handshake(sock: Duplex, config: ConnectConfig): Promise<Client> {
  return new Promise((resolve, reject) => {
    const fail = (error?: Error): void => reject(new Error(`ssh: handshake failed: ${error?.message ?? "EOF"}`));
    if (sock.destroyed || sock.writableEnded) return fail();
    const client = new Client();
    client
      .on("ready", () => resolve(client))
      .on("error", fail)
      .on("close", fail)
      .connect({ ...config, sock });
  });
}

export async function dial(operation: Operation, connection: Connection, what = "Dial"): Promise<Client> {
  const config = await sshConfig(connection);
  if (!connection.proxy)
    return withRetries(operation, what, connection, async () => handshake(await tcp(connection), config()));
  try {
    const proxy = await dial(operation, connection.proxy, "Dial proxy");
    const forward = promisify(proxy.forwardOut.bind(proxy));
    const tunnel = await withRetries(operation, "Dial from proxy", connection, () =>
      forward("0.0.0.0", 0, connection.host, connection.port ?? 22),
    );
    // These retries reuse the tunnel, so they cannot recover.
    return await withRetries(operation, what, connection, () => handshake(tunnel, config()));
  } catch (cause) {
    throw new Error(`proxy: ${(cause as Error).message}`, { cause });
  }
}
