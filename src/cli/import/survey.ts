// Logs in to one control plane, and then alike to every node that it knows.
import { readFile } from "node:fs/promises";
import type { Dialer, Session } from "../../driver/dialer";
import type { AskedHost } from "../../driver/host-session";
import {
  controlPlanesIn,
  type Installation,
  KEY_FILES,
  KUBEADM_FLAGS,
  readInstallation,
  strangerAt,
} from "../../driver/kubeadm/installation";
import { obstaclesOf } from "../../driver/kubeadm/obstacles";
import { readCluster, type RunningCluster } from "../../driver/kubeadm/running-cluster";
import { addressOf } from "../../driver/kubernetes";
import { atOnce, MOST_AT_ONCE } from "../../driver/lanes";
import { Conversation } from "../../driver/conversation";
import { loginOf } from "../../protocol/connection";
import { Place } from "../../spec/parse/combinators";
import type { Document } from "../../spec/parse/documents";
import { nodeSshSchema, type ResolvedSsh, withSshDefaults } from "../../spec/parse/ssh";
import { refuseOptions } from "../options";
import { Stored, unless } from "./draft";

export interface LoginOptions {
  identity?: string;
  bastion?: string;
}

export interface Survey {
  cluster: RunningCluster;
  /** Those that could be read, by name. */
  hosts: Installation[];
  asked: Map<string, AskedHost>;
  /** The program's `ssh`, and each node's. */
  ssh: Document;
  logins: Map<string, Document>;
  obstacles: string[];
}

/** `[USER@]HOST[:PORT]`, as ssh takes it, or with a scheme. */
function hopOf(text: string): Document {
  const [, user, bracketed, plain, port] =
    /^(?:ssh:\/\/)?(?:(.+)@)?(?:\[(.+)\]|([^:]*|.*:.*:.*))(?::(\d+))?$/.exec(text.trim()) ?? [];
  return { user, host: bracketed ?? plain ?? text, port: port && Number(port) };
}

/** Secrets come from the environment, which no process list shows. */
export async function loginFrom(target: string, { identity, bastion }: LoginOptions): Promise<ResolvedSsh> {
  const {
    KUBESTRAP_SSH_PASSWORD: password,
    KUBESTRAP_SSH_PASSPHRASE: passphrase,
    KUBESTRAP_SUDO_PASSWORD,
  } = process.env;
  const privateKey = identity && (await readFile(identity, "utf8"));
  const given = {
    ...hopOf(target),
    privateKey,
    password,
    passphrase,
    sudoPassword: KUBESTRAP_SUDO_PASSWORD || undefined,
  };
  const root = new Place();
  const ssh = nodeSshSchema({ ...given, bastion: bastion && hopOf(bastion) }, root.at("ssh"));
  refuseOptions(root);
  return ssh as ResolvedSsh;
}

function sshArguments(
  { user, port, privateKey, passphrase, password, sudoPassword, bastion }: ResolvedSsh,
  bastionKey?: string,
): Document {
  const secrets = Object.entries({ privateKey, passphrase, password, sudoPassword });
  return {
    ...{ user: unless(user, "root"), port: unless(port, 22), bastion: bastion && { ...bastion, hostKey: bastionKey } },
    ...Object.fromEntries(secrets.map(([name, text]) => [name, text && new Stored(text)])),
  };
}

/** Its logins stay open, and are added to `sessions`. */
export async function surveyCluster(ssh: ResolvedSsh, dialer: Dialer, sessions: Session[]): Promise<Survey> {
  const reach = async (host: string, node: string): Promise<[AskedHost, hostKey: string]> => {
    const stranger = strangerAt(node, loginOf(withSshDefaults({ ...ssh, host })));
    const session = await dialer.open(stranger.login.connection);
    sessions.push(session);
    const conversation = new Conversation(session, stranger);
    return [{ ...stranger, say: () => {}, ask: (...question) => conversation.ask(...question) }, session.hostKey];
  };
  const [entry] = await reach(ssh.host, ssh.host);
  const own = await readInstallation(entry);
  if (own.isTaken) throw new Error(`kubestrap runs ${ssh.host} already. Use its stack.`);
  if (controlPlanesIn([own]).length === 0 || !own.texts[KEY_FILES.kubernetesCa[0]])
    throw new Error(
      `${ssh.host} is no control plane of kubeadm's${KUBEADM_FLAGS in own.texts ? ", but a worker" : ""}. Name one that is.`,
    );
  const cluster = await readCluster(entry);
  const { proxy } = loginOf(withSshDefaults(ssh)).connection;
  const survey: Survey = {
    ...{ cluster, hosts: [], asked: new Map(), logins: new Map(), obstacles: [] },
    ssh: sshArguments(ssh, proxy && (await dialer.bastion(proxy)).hostKey),
  };
  await atOnce(cluster.nodes, MOST_AT_ONCE, async (node) => {
    const { name } = node.metadata;
    try {
      const [host, hostKey] = await reach(addressOf(node) ?? name, name);
      survey.hosts.push(await readInstallation(host));
      survey.asked.set(name, host);
      survey.logins.set(name, { hostKey });
    } catch (error) {
      survey.obstacles.push(
        `${name} cannot be read. ${(error as Error).message}. Give it the same login at its Node's address, or use --bastion.`,
      );
    }
  });
  survey.hosts.sort((one, other) => (one.name < other.name ? -1 : 1));
  survey.obstacles.sort().push(...obstaclesOf(cluster, survey.hosts));
  return survey;
}
