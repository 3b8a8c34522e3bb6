import type { types } from "@pulumi/kubernetes";
import type { Input } from "@pulumi/pulumi";
import type { DocumentInput, FlagsInput, TextsInput } from "./inputs";
import type { KubeletConfiguration } from "./upstream-types";

export const Swap = {
  /** Swap stays as it is. Pods get none. */
  Keep: "keep",
  /** Swap is turned off before each start of the kubelet. */
  Disable: "disable",
} as const;
export type Swap = (typeof Swap)[keyof typeof Swap];

export const Reboot = {
  Never: "never",
  /** If the host's package manager asks for it, or a kernel has been installed since it booted. */
  IfRequired: "if-required",
  Always: "always",
} as const;
export type Reboot = (typeof Reboot)[keyof typeof Reboot];

export interface SshArgs {
  /** The name or address to log in to. Only a node may set it. Default: the node's `address`. */
  host?: Input<string>;
  /** Default: 22. */
  port?: Input<number>;
  /** root, or a user who may run anything with sudo. Default: root. */
  user?: Input<string>;
  /** The key itself, and not its path. Default: the agent's keys. */
  privateKey?: Input<string>;
  /** Decrypts `privateKey`, if that is encrypted. Default: none. */
  passphrase?: Input<string>;
  /** For password logins. Default: none. */
  password?: Input<string>;
  /** The host's public key, as in `/etc/ssh/ssh_host_ed25519_key.pub`. Default: the one that it has at first contact. */
  hostKey?: Input<string>;
  /** What sudo asks for, if it does. Default: none. */
  sudoPassword?: Input<string>;
  /** The jump host to log in through. Default: none. */
  bastion?: Input<BastionArgs>;
  /**
   * About how long a host may take to accept a login. Default: 300 if its address, `host` or `instanceId` is an Output, as
   * for a VM in the same stack, and otherwise 10.
   */
  waitSeconds?: Input<number>;
}

export interface BastionArgs {
  /** The name or address to log in to. */
  host?: Input<string>;
  /** Default: 22. */
  port?: Input<number>;
  /** Default: `ssh.user`. */
  user?: Input<string>;
  /** The key itself. Default: `ssh.privateKey`, unless the bastion has a `password`. */
  privateKey?: Input<string>;
  /** Decrypts `privateKey`, if that is encrypted. Default: none. */
  passphrase?: Input<string>;
  /** Default: none. `ssh.password` is never sent to the bastion. */
  password?: Input<string>;
  /** The bastion's public key. Default: the one that it has at first contact. */
  hostKey?: Input<string>;
}

export interface HostArgs {
  /**
   * Where programs are kept. Default: `/opt/kubestrap` or, if that cannot be used, `/home/kubernetes/bin/kubestrap`.
   * A change restarts containerd, etcd and the kubelet.
   */
  binDir?: Input<string>;
  /** Further programs for the kubelet's and containerd's PATH, by name. A change restarts only a kubelet in a container. */
  binaries?: Input<Record<string, Input<ToolArgs>>>;
  /** Files by absolute path. One that was there before is put back when its entry goes. Default: none. */
  files?: Input<Record<string, Input<FileArgs>>>;
  /** Pods for the kubelet to run, by name, in kube-system unless they say otherwise. A change restarts that pod. */
  staticPods?: Input<Record<string, DocumentInput<types.input.core.v1.Pod>>>;
  /** Kernel parameters by name. A change restarts nothing. One that is removed keeps its value until the next boot. */
  sysctls?: FlagsInput;
  /** Modules to load, now and at boot, besides ours. A change restarts nothing. */
  kernelModules?: Input<Input<string>[]>;
  /** PEM certificates that downloads and image pulls trust, besides the host's own. A change restarts containerd, and no pod. */
  trustedCas?: Input<Input<string>[]>;
  /** For downloads and image pulls. Default: none. A change restarts containerd, and no pod. */
  proxy?: Input<ProxyArgs>;
  /** Default: `keep`. A change restarts the kubelet. Swap that was turned off returns only at the next boot. */
  swap?: Input<Swap>;
  /** A script and a reboot for each host, such as for patches. Default: none. A new `id` drains one host after another. */
  maintenance?: Input<MaintenanceArgs>;
}

export interface MaintenanceArgs {
  /** Any name, such as `2027-01`. Each host runs each once, also one that joins later. Default: the pool's or the cluster's. */
  id?: Input<string>;
  /** Runs in `bash -e` as root, and cannot be undone. Default: none. A change alone runs nothing on a host that is done. */
  script?: Input<string>;
  /** Whether the host then reboots. Default: `never`. A change alone runs nothing on a host that is done. */
  reboot?: Input<Reboot>;
  /** How long the script may take, and then the reboot. Default: 1800. A change restarts nothing. */
  timeoutSeconds?: Input<number>;
}

export interface ProxyArgs {
  /** The proxy for `http` URLs, such as `http://user:password@proxy:3128`. Default: none. */
  http?: Input<string>;
  /** The proxy for `https` URLs. Default: `http`. */
  https?: Input<string>;
  /** Domains, addresses and ranges to reach directly. Loopback and the cluster's own ranges and domain always are. */
  noProxy?: Input<Input<string>[]>;
}

export interface ToolArgs {
  /** The program, or a `.tar.gz` that holds it. `{arch}` stands for amd64 or arm64, and `{version}` for `version`. */
  url: Input<string>;
  /** The file's digest, by `amd64` and `arm64`. */
  sha256: TextsInput;
  /** The program's path within the archive. Default: its name. */
  member?: Input<string>;
  /** Shown in previews. Default: none. */
  version?: Input<string>;
}

export interface FileArgs {
  /** Text, of up to 1 MiB. */
  content: Input<string>;
  /** Octal digits, as text. Default: `"0600"`. With secret content, others may not read. */
  mode?: Input<string>;
  /** A user's name or id. The group is that user's. Default: root. */
  owner?: Input<string>;
  /** What a change restarts: `containerd`, `etcd`, `kubelet`, or one of our static pods. Default: nothing. */
  restarts?: Input<Input<string>[]>;
}

export interface KubeletArgs {
  /** Merged over ours. A change restarts the kubelet, and no pod. */
  config?: DocumentInput<KubeletConfiguration>;
  /** A secret is refused. Default: none. A change restarts the kubelet, and no pod. */
  flags?: FlagsInput;
  /** Environment variables. Default: none. A change restarts the kubelet, and no pod. */
  env?: TextsInput;
  /** Runs the kubelet from this image, which has it on its PATH. Default: a download. A change restarts the kubelet. */
  image?: Input<string>;
  /** Further host paths for a kubelet that runs from `image`. A change restarts the kubelet. */
  extraMounts?: Input<Input<MountArgs>[]>;
  /** The text of `/etc/kubernetes/cloud.config`, never shown in previews. Default: none. A change restarts the kubelet. */
  cloudConfig?: Input<string>;
}

export interface MountArgs {
  /** A path that exists on the host. */
  source: Input<string>;
  /** Default: `source`. */
  destination?: Input<string>;
  /** Default: false. */
  readOnly?: Input<boolean>;
}

export interface ContainerdArgs {
  /** Turn it off to use the containerd that the host already runs, as you have set it up. Default: true. Turning it on drains the node; turning it off is refused. */
  managed?: Input<boolean>;
  /** containerd's configuration of version 3 or 4, as an object or TOML, merged over ours. A change restarts containerd, and no pod. */
  config?: DocumentInput;
  /**
   * Runtimes by handler name, each a table of containerd's, such as `{ options: { BinaryName: "crun" } }`. The type
   * defaults to runc's. Default: `runc` alone. A change restarts containerd, and no pod.
   */
  runtimes?: Input<Record<string, DocumentInput>>;
  /** For pods with no RuntimeClass. Default: `runc`. A change restarts containerd, and holds for new pods. */
  defaultRuntime?: Input<string>;
  /** Settings for image registries, by `host` or `host:port`; `_default` has the mirrors of all that name none. Default: none. A change restarts nothing. */
  registries?: Input<Record<string, Input<RegistryArgs>>>;
}

export interface RegistryArgs {
  /** URLs to try first, in order. Each takes its CA and login from its own entry in `registries`. Default: none. */
  mirrors?: Input<Input<string>[]>;
  /** PEM certificates to trust for it, besides the host's own. Default: none. */
  ca?: Input<string>;
  /** Every pod on the node may pull with this login. Default: none. */
  username?: Input<string>;
  /** A password or an access token, never shown in previews. Default: none. */
  password?: Input<string>;
  /** Accept any certificate, or plain HTTP. Default: false. */
  insecure?: Input<boolean>;
}
