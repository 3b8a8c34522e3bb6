// Logs in as Pulumi's command plugin does, but for sharing one connection to each bastion.
import { once } from "node:events";
import { connect } from "node:net";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { Client, type ConnectConfig, type ServerHostKeyAlgorithm, utils } from "ssh2";
import type { Connection } from "../protocol/connection";
import { keyForSsh2 } from "./ssh-key";

export interface Session {
  client: Client;
  /** As in `ssh.hostKey`. */
  hostKey: string;
}

/** The seconds to pause before another dial, or nothing to give up. */
export type Patience = (failures: number, error: Error, connection: Connection) => number | undefined;

/** It tries again whatever the cause, since a host that boots may not have its users or keys yet. */
export const LIKE_THE_PLUGIN: Patience = (failures, _, { dialErrorLimit = 10 }) =>
  failures > dialErrorLimit ? undefined : Math.min(0.1 * 1.5 ** failures, 5);

/** Only while sshd has as many logins under way as its MaxStartups allows. */
export const WHILE_BUSY: Patience = (failures, { message }) =>
  failures <= 60 && /before handshake|ECONNRESET/.test(message) ? Math.random() / 2 : undefined;

export class OtherHostKey extends Error {
  constructor(host: string, option: string, offered?: string) {
    super(
      `${host} does not have the host key that is pinned for it, so another machine may be answering. If it was ` +
        `reinstalled, check its key there, and set its ${option} to ${offered ? JSON.stringify(offered) : "that"}.`,
    );
  }
}

/** Those that the plugin can pin. It checks an RSA key by SHA-1 alone. */
const PINNABLE = ["ssh-ed25519", "ecdsa-sha2-nistp256", "ecdsa-sha2-nistp384", "ecdsa-sha2-nistp521", "ssh-rsa"];

const DIAL_SECONDS = 15;

/** Like the plugin's, a session outlasts a dead link for 150 s. */
const TIMES = { readyTimeout: 60_000, keepaliveInterval: 15_000, keepaliveCountMax: 10 };

async function tcp({ host, port = 22 }: Connection): Promise<Duplex> {
  const socket = connect({ host, port, noDelay: true, timeout: DIAL_SECONDS * 1000 });
  socket.once("timeout", () => socket.destroy(new Error(`no answer within ${DIAL_SECONDS} s`)));
  await once(socket, "connect");
  return socket.setTimeout(0);
}

function credentialsOf({ user, password, privateKey, privateKeyPassword: passphrase }: Connection): ConnectConfig {
  return {
    ...{ username: user, password, passphrase, tryKeyboard: Boolean(password) },
    // The plugin tries each method once, so a key hides the agent's.
    ...(privateKey ? { privateKey: keyForSsh2(privateKey, passphrase) } : { agent: process.env.SSH_AUTH_SOCK }),
  };
}

function logIn(sock: Duplex, connection: Connection, option: string): Promise<Session> {
  const { host, hostKey: pinned, password } = connection;
  const types = pinned ? [pinned.split(" ")[0]] : PINNABLE;
  const client = new Client();
  let hostKey = "";
  const hostVerifier = (offered: Buffer): boolean => {
    hostKey = `${(utils.parseKey(offered) as { type?: string }).type} ${offered.toString("base64")}`;
    return !pinned || hostKey === pinned;
  };
  const explained = (error: Error): Error => {
    const lacksType = error.message.includes("no matching host key");
    if (pinned && (lacksType || (hostKey && hostKey !== pinned))) return new OtherHostKey(host, option, hostKey);
    if (!lacksType) return error;
    return new Error("it has no host key that Pulumi can check. Run ssh-keygen -A there, and restart sshd");
  };
  const session = new Promise<Session>((resolve, reject) => {
    client
      .on("ready", () => resolve({ client, hostKey }))
      // An agent that fails leaves the other methods to be tried.
      .on("error", (error) => error.level === "agent" || reject(explained(error)))
      .on("close", () => reject(new Error("the connection closed before handshake")))
      .on("keyboard-interactive", (_name, _help, _language, prompts, answer) => answer(prompts.map(() => password!)))
      .connect({
        ...{ sock, hostVerifier, ...TIMES, ...credentialsOf(connection) },
        algorithms: { serverHostKey: types as ServerHostKeyAlgorithm[] },
      });
  });
  session.catch(() => sock.destroy());
  return session;
}

async function giveUpAfter(seconds: number): Promise<never> {
  await sleep(seconds * 1000, undefined, { ref: false });
  throw new Error(`no answer within ${seconds} s`);
}

export class Dialer {
  /** One that could not be reached stays here, so that no later host waits for it again. */
  private readonly bastions = new Map<string, Promise<Session>>();

  /** `deadlineSeconds` is for each use of a login, as a host may take one and then hang. */
  constructor(
    private readonly patience: Patience = LIKE_THE_PLUGIN,
    private readonly deadlineSeconds?: number,
  ) {}

  /** Logs in, and out again once `use` has ended. */
  async with<T>(connection: Connection, use: (session: Session) => Promise<T>): Promise<T> {
    const session = await this.open(connection);
    const deadline = this.deadlineSeconds ? [giveUpAfter(this.deadlineSeconds)] : [];
    return Promise.race([use(session), ...deadline]).finally(() => session.client.end());
  }

  open(connection: Connection): Promise<Session> {
    return this.dial(connection, "ssh.hostKey");
  }

  bastion(connection: Connection): Promise<Session> {
    const id = JSON.stringify(connection);
    if (!this.bastions.has(id)) {
      const session = this.dial(connection, "ssh.bastion.hostKey");
      this.bastions.set(id, session);
      session.then(({ client }) => client.on("close", () => this.bastions.delete(id))).catch(() => {});
    }
    return this.bastions.get(id)!;
  }

  async close(): Promise<void> {
    for (const result of await Promise.allSettled(this.bastions.values()))
      if (result.status === "fulfilled") result.value.client.end();
  }

  private async dial(connection: Connection, option: string): Promise<Session> {
    const { host, port = 22, proxy } = connection;
    for (let failures = 1; ; failures++) {
      const through = proxy && (await this.bastion(proxy)).client;
      try {
        const sock = await (through
          ? promisify(through.forwardOut.bind(through))("0.0.0.0", 0, host, port)
          : tcp(connection));
        return await logIn(sock, connection, option);
      } catch (cause) {
        const pause = this.patience(failures, cause as Error, connection);
        if (pause !== undefined) await sleep(pause * 1000);
        else if (cause instanceof OtherHostKey) throw cause;
        else throw new Error(`No login to ${host}, port ${port}: ${(cause as Error).message}`, { cause });
      }
    }
  }
}
