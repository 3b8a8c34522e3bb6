import type { Input } from "@pulumi/pulumi";
import type { SshArgs, ToolArgs } from "./host";

export interface HostServiceArgs {
  /** How to reach the host. `host` is required. A change restarts nothing, and removes nothing from an earlier host. */
  ssh: Input<SshArgs>;
  /** The unit's name without `.service`, as a plain value. Default: the component's name. A change makes another service. */
  name?: string;
  /** The text of a systemd service that keeps a process running. It is always enabled. A secret is refused. A change restarts it. */
  unit: Input<string>;
  /** Files by absolute path. One that was there before is put back when its entry goes. A change restarts the service. */
  files?: Input<Record<string, Input<ServiceFileArgs>>>;
  /** Programs by name, which the unit finds in `/var/lib/kubestrap-<name>/bin`. Another file restarts the service. */
  binaries?: Input<Record<string, Input<ToolArgs>>>;
  /** Where programs are kept. Default: as for a node. A change restarts a service that has any. */
  binDir?: Input<string>;
  /** How to tell that it is well. Default: its process keeps running. A change restarts nothing. */
  probe?: Input<ProbeArgs>;
  /** The longest that any one wait may take. Default: 240. A change restarts nothing. */
  timeoutSeconds?: Input<number>;
  /** Any text. A new value puts the files right, and starts the service if it has stopped. */
  repair?: Input<string>;
}

export interface ServiceFileArgs {
  /** Text, of up to 1 MiB. */
  content: Input<string>;
  /** Octal digits, as text. Default: `"0600"`. With secret content, others may not read. */
  mode?: Input<string>;
  /** A user's name or id. The group is that user's. Default: root. */
  owner?: Input<string>;
}

/** One of the two. */
export interface ProbeArgs {
  /** Fetched from the host. It must answer within 3 s, with a status below 400. */
  url?: Input<string>;
  /** A program and its arguments, run as root with no shell. It must exit with 0 within 10 s. */
  command?: Input<Input<string>[]>;
}
