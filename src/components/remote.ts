import * as command from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import type { SshSpec } from "../spec/ssh-schema";
import { commandLine, payload } from "./payload";

export interface Call {
  ssh: pulumi.Output<SshSpec & { host: string }>;
  verb: string;
  /** What deleting the command runs, with the stored connection and data. */
  undo?: string;
  /** Runs only on creation. The connection still follows the program, so that `undo` can log in. */
  once?: boolean;
  /** Bash statements that give the verb its data. */
  data: pulumi.Output<string[]>;
}

/** Known fields only: given any other, the provider prints the whole connection in its error. */
function connection(ssh: SshSpec & { host: string }): command.types.input.remote.ConnectionArgs {
  const { host, port, user, privateKey, passphrase, password, hostKey } = ssh;
  return { host, port, user, privateKey, privateKeyPassword: passphrase, password, hostKey };
}

/** Runs a verb of the host program, again whenever its data or connection changes. It is never replaced. */
export function remote(
  name: string,
  call: Call,
  parent: pulumi.Resource,
  after: pulumi.Resource[],
): command.remote.Command {
  const args = {
    connection: call.ssh.apply(connection),
    create: commandLine(call.verb),
    update: call.once ? "true" : undefined,
    delete: call.undo && commandLine(call.undo),
    stdin: pulumi.secret(call.data.apply(payload)),
    addPreviousOutputInEnv: false,
    logging: "stderr" as const,
  };
  const ignoreChanges = call.once ? ["stdin"] : [];
  return new command.remote.Command(name, args, {
    parent,
    dependsOn: after,
    ignoreChanges,
    hideDiffs: ["stdin", "stdout", "stderr"],
  });
}

/** Runs nothing. Depending on it, and not on each of `after`, keeps the number of edges linear. */
export function barrier(name: string, parent: pulumi.Resource, after: pulumi.Resource[]): pulumi.CustomResource {
  return new command.local.Command(name, {}, { parent, dependsOn: after });
}

/** What `stage` found on a host. */
export interface Facts {
  /** Names the staged generation, and differs on every run. */
  nonce: string;
  hasEtcdData: boolean;
  needsToken: boolean;
}

/** Reads marked lines only, as login scripts print to the same stream. Pulumi's mocks give no output at all. */
export function parseFacts(stdout = ""): Facts {
  const facts = new Map(
    [...stdout.matchAll(/kubestrap-fact:([\w-]+)=([\w-]+)$/gm)].map(([, name, value]) => [name, value]),
  );
  return {
    nonce: facts.get("nonce") ?? "none",
    hasEtcdData: facts.has("etcd-data"),
    needsToken: facts.has("needs-token"),
  };
}
