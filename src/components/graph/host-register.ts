// A component's `hosts` command, which pins each host's key before any other command dials it.
import * as pulumi from "@pulumi/pulumi";
import { loginOf } from "../../protocol/connection";
import type { Job, RegisteredHost } from "../../protocol/jobs";
import { ledgerId, movesOf, type Registered } from "../../protocol/ledger";
import { shortHash } from "../../renderers/format/hashes";
import type { ResolvedSsh } from "../../spec/parse/ssh";
import { DrivenCommand } from "./driven";

export interface Host extends Pick<RegisteredHost, "name" | "isPaused" | "pool"> {
  ssh: ResolvedSsh;
  /** A host for which any of these changes is another, whose key is learnt anew. */
  incarnation: unknown[];
}

export interface KnownHost {
  /** With its keys, and its bastion's. */
  ssh: ResolvedSsh;
  moves: number;
}

function entryOf({ ssh, incarnation, ...host }: Host): RegisteredHost {
  const bastionId = ssh.bastion && ledgerId("bastion", ssh.bastion.host, ssh.bastion.port);
  return {
    ...host,
    id: ledgerId(host.name, ...incarnation),
    bastionId,
    login: { connection: loginOf(ssh, true).connection },
  };
}

export class HostRegister {
  /** Arrives after `run`. */
  readonly command: Promise<pulumi.Resource>;
  private readonly hosts: pulumi.Output<Host>[] = [];
  private readonly triggers: Record<string, pulumi.Output<string>> = {};
  private readonly driven: Promise<DrivenCommand<Registered>>;
  private start!: (driven: DrivenCommand<Registered>) => void;

  constructor() {
    this.driven = new Promise((resolve) => (this.start = resolve));
    this.command = this.driven.then(({ command }) => command);
  }

  /** A preview knows every host that has a key already, even if the command will run for others. */
  add(host: pulumi.Output<Host>): pulumi.Output<KnownHost> {
    this.hosts.push(host);
    return host.apply(async (own) => {
      const { latest, ledger: final } = await this.driven;
      const { ledger, isFinal } = await latest;
      const { id, bastionId = "" } = entryOf(own);
      const { hostKey = ledger[id]?.key, bastion } = own.ssh;
      const bastionKey = bastion?.hostKey ?? ledger[bastionId]?.key;
      const ssh = { ...own.ssh, hostKey, ...(bastion && { bastion: { ...bastion, hostKey: bastionKey } }) };
      const known = { ssh, moves: movesOf(ledger[id], own.pool) };
      const isComplete = own.isPaused || (hostKey && (!bastion || bastionKey));
      return isFinal || isComplete ? known : final.apply(() => known);
    }) as pulumi.Output<KnownHost>;
  }

  /** For a host that the plugin dials: its key is checked first, whenever its command gets other data. */
  checkBefore(name: string, data: pulumi.Output<string[]>): void {
    this.triggers[name] = data.apply((statements) => shortHash(statements.join()));
  }

  run(prefix: string, launcher: pulumi.Output<string>, parent: pulumi.Resource): void {
    const job = pulumi.all([pulumi.all(this.hosts), this.triggers]).apply(([hosts, triggers]): Job => ({
      verb: "register",
      hosts: (hosts as Host[]).map((host) => ({
        ...entryOf(host),
        due: Object.hasOwn(triggers, host.name) ? triggers[host.name] : undefined,
      })),
    }));
    // Its entries follow from addresses and files, which may be secret.
    this.start(new DrivenCommand(`${prefix}/hosts`, { launcher, job, hasSecretLedger: true }, parent, []));
  }
}
