// The cluster's API and etcd, as its first control plane reaches them, and the waits that any call to them may need.
import { setTimeout as sleep } from "node:timers/promises";
import { ETCD_KEYS } from "../protocol/contract";
import type { Answer } from "./conversation";
import type { AskedHost, HostSession } from "./host-session";
import { kubectl, type LiveEvent, type LiveNode, type LiveObject, objectsIn } from "./kubernetes";

/** A failure that may pass. Any other ends a wait at once. */
export class Unmet extends Error {}

const PAUSE_MS = 200;

export async function outputOf(pending: Promise<Answer>): Promise<string> {
  const { hasFailed, stdout, stderr } = await pending;
  if (hasFailed) throw new Unmet(stderr.trim());
  return stdout;
}

/** For an attempt whose failure does no harm. */
export function ifUnmet<T>(fallback: T): (error: unknown) => T {
  return (error) => {
    if (error instanceof Unmet) return fallback;
    throw error;
  };
}

/** One whose host runs verbs too. */
export type WorkingApi = Api<HostSession>;

export type Nodes = Map<string, LiveNode>;

export class Api<Host extends AskedHost = AskedHost> {
  /** `clockLead` is how many milliseconds the control plane's clock is ahead of this machine's. */
  constructor(
    readonly host: Host,
    private readonly clockLead = 0,
  ) {}

  get owner(): string {
    return this.host.values.owner!;
  }

  get timeout(): number {
    return this.host.target.timeout;
  }

  skips(check: string): boolean {
    return this.host.values.skippedChecks?.includes(check) ?? false;
  }

  now(): number {
    return Date.now() + this.clockLead;
  }

  kubectl(words: string, more?: string[], input?: string): Promise<string> {
    return outputOf(kubectl(this.host, words, more, input));
  }

  async list<T = LiveObject>(words: string, more?: string[]): Promise<T[]> {
    return objectsIn<T>(await this.kubectl(`get --output=json ${words}`, more));
  }

  async nodes(): Promise<Nodes> {
    const all = await this.until("the list of nodes", () => this.list<LiveNode>("nodes"));
    return new Map(all.map((node) => [node.metadata.name, node]));
  }

  /** The oldest first. They only explain, so there are none if they cannot be read. */
  async warningsOf({ metadata: { namespace, uid } }: LiveObject): Promise<LiveEvent[]> {
    const words = `events --namespace=${namespace} --field-selector=involvedObject.uid=${uid},type=Warning`;
    const events = await this.list<LiveEvent>(words).catch(ifUnmet([]));
    return events.sort((first, second) => (first.lastTimestamp ?? "").localeCompare(second.lastTimestamp ?? ""));
  }

  /** The host knows the secret words of its files, too. */
  async redact(text: string): Promise<string> {
    return (await outputOf(this.host.ask(["redact"], `${text.trim()}\n`))).trimEnd();
  }

  async read(record: keyof typeof ETCD_KEYS): Promise<string> {
    return (await this.etcdctl(["get", this.keyOf(record), "--print-value-only"])).trim();
  }

  async write(record: keyof typeof ETCD_KEYS, value: string): Promise<void> {
    await this.etcdctl(["put", this.keyOf(record)], `${value}\n`);
  }

  /** Repeats the attempt for as long as the timeout allows. `explain` makes the error of its last failure. */
  async until<T>(
    what: string,
    attempt: () => Promise<T>,
    explain = (last: string): string | Promise<string> => `Gave up on ${what} after ${this.timeout} s: ${last}`,
  ): Promise<T> {
    const deadline = performance.now() + this.timeout * 1000;
    for (let turn = 0; ; turn++) {
      try {
        return await attempt();
      } catch (error) {
        if (!(error instanceof Unmet)) throw error;
        if (performance.now() >= deadline) throw new Unmet(await explain(error.message));
      }
      if (turn === 0) this.host.say(`Waiting up to ${this.timeout} s for ${what}`);
      await sleep(PAUSE_MS);
    }
  }

  private keyOf(record: keyof typeof ETCD_KEYS): string {
    const { poolId } = this.host.values;
    return poolId ? `${ETCD_KEYS[record]}/${poolId}` : ETCD_KEYS[record];
  }

  private etcdctl(args: string[], input?: string): Promise<string> {
    return this.until("etcd to answer", () => outputOf(this.host.ask(["etcdctl", ...args], input)));
  }
}
