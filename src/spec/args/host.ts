import type { types } from "@pulumi/kubernetes";
import type { Input } from "@pulumi/pulumi";
import type { KubeletConfiguration } from "../upstream/types";
import type { DocumentInput, FlagsInput, TextsInput } from "./inputs";

export interface SshArgs {
  /** The name or address to dial. Only a node may set it. Default: the node's `address`. */
  host?: Input<string>;
  /** Default: 22. */
  port?: Input<number>;
  /** root, or a user with passwordless sudo. Default: root. */
  user?: Input<string>;
  /** The key itself, and not its path. Default: the agent's keys. */
  privateKey?: Input<string>;
  /** Decrypts `privateKey`. Default: none. */
  passphrase?: Input<string>;
  /** For password logins. Default: none. */
  password?: Input<string>;
  /** The host's public key, as in `/etc/ssh/ssh_host_ed25519_key.pub`. Default: the host is not verified. */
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
}

export interface ToolArgs {
  /** The program, or a `.tar.gz` that holds it. `{arch}` stands for amd64 or arm64, and `{version}` for `version`. */
  url: Input<string>;
  /** The file's digest, by `amd64` and `arm64`. */
  sha256: TextsInput;
  /** The program's path within the archive. Default: its name. */
  member?: Input<string>;
  version?: Input<string>;
}

export interface FileArgs {
  /** Text, of up to 1 MiB. */
  content: Input<string>;
  /** Octal digits, as text. Default: `"0600"`. */
  mode?: Input<string>;
  /** A user's name or id. The group is that user's. Default: root. */
  owner?: Input<string>;
  /** What a change restarts: `containerd`, `etcd`, `kubelet`, or one of our static pods. Default: nothing. */
  restarts?: Input<Input<string>[]>;
}

export interface KubeletArgs {
  /** Merged over ours. A change restarts the kubelet, and no pod. */
  config?: DocumentInput<KubeletConfiguration>;
  /** Default: none. A change restarts the kubelet, and no pod. */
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
  /** containerd's version 3 configuration, as an object or TOML, merged over ours. A change restarts containerd, and no pod. */
  config?: DocumentInput;
  /**
   * Runtimes by handler name, each a table of containerd's, such as `{ options: { BinaryName: "crun" } }`. The type
   * defaults to runc's. Default: `runc` alone. A change restarts containerd, and no pod.
   */
  runtimes?: Input<Record<string, DocumentInput>>;
  /** For pods with no RuntimeClass. Default: `runc`. A change restarts containerd, and holds for new pods. */
  defaultRuntime?: Input<string>;
  /** Settings for image registries, by `host` or `host:port`. Default: none. A change restarts nothing. */
  registries?: Input<Record<string, Input<RegistryArgs>>>;
}

export interface RegistryArgs {
  /** Accept any certificate, or plain HTTP. Default: false. */
  insecure?: Input<boolean>;
}
