import { isEncrypted, type ResolvedSsh, type SshSpec } from "../spec/parse/ssh";

/** As the command plugin takes it. */
export interface Connection {
  host: string;
  port?: number;
  user?: string;
  password?: string;
  privateKey?: string;
  privateKeyPassword?: string;
  hostKey?: string;
  dialErrorLimit?: number;
  proxy?: Connection;
}

/** All that it takes to be root on a host. */
export interface Login {
  connection: Connection;
  sudoPassword?: string;
}

/** The provider's own ten retries take about this long, and each further one follows a pause of five seconds. */
export const USUAL_WAIT = 10;
const PAUSE = 5;

const WAIT_FOR_NEW_VM = 300;

/** A host that another resource describes may still be booting. */
export function withDefaultWait(ssh: ResolvedSsh, isMadeInStack: boolean): ResolvedSsh {
  return isMadeInStack ? { waitSeconds: WAIT_FOR_NEW_VM, ...ssh } : ssh;
}

/** Known fields only: given any other, the provider prints the whole connection in its error. */
function hop({ host, port, user, privateKey, passphrase, password, hostKey }: SshSpec, seconds = 0): Connection {
  const patience = seconds > USUAL_WAIT && { dialErrorLimit: 10 + Math.ceil((seconds - USUAL_WAIT) / PAUSE) };
  // It may be meant for another node's key, and the provider refuses one that is not needed.
  const privateKeyPassword = isEncrypted(privateKey) ? passphrase : undefined;
  return { host: host!, port, user, privateKey, privateKeyPassword, password, hostKey, ...patience };
}

/** Only a host's first command waits for it to boot. */
export function connection(ssh: ResolvedSsh, isFirst = false): Connection {
  const seconds = isFirst ? ssh.waitSeconds : 0;
  return { ...hop(ssh, seconds), ...(ssh.bastion && { proxy: hop(ssh.bastion, seconds) }) };
}

export function loginOf(ssh: ResolvedSsh, isFirst = false): Login {
  return { connection: connection(ssh, isFirst), sudoPassword: ssh.sudoPassword };
}

export function isPinned({ hostKey, proxy }: Connection): boolean {
  return Boolean(hostKey) && (!proxy || isPinned(proxy));
}

export function withHostKeys(own: Connection, hostKey?: string, bastionKey?: string): Connection {
  return { ...own, hostKey, ...(own.proxy && { proxy: { ...own.proxy, hostKey: bastionKey } }) };
}
