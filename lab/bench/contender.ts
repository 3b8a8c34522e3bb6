import type { Host } from "../host";

export interface Hosts {
  controlPlanes: Host[];
  workers: Host[];
}

/** An installer. `prepare` and `remove` are never timed. */
export interface Contender {
  /** For a cluster of this version, on some of the hosts. */
  prepare(version: string, members: Hosts): Promise<void>;
  create(): Promise<void>;
  /** Each `plan` edits the installer's settings, and gives the step that applies them. */
  planKubeletChange(maxPods: number): Promise<Step>;
  planApiServerChange(auditDays: number): Promise<Step>;
  /** To the lab's own version. */
  planUpgrade(): Promise<Step>;
  planNewWorker(host: Host): Promise<Step>;
  /** The outgoing control plane is alive, and ends up reset. */
  planReplacement(outgoing: Host, incoming: Host): Promise<Step>;
  /** Leaves the hosts bare, but for binaries and images. */
  remove(): Promise<void>;
  /** A kubectl command line that works on a control plane. */
  kubectl: string;
}

export type Step = () => Promise<unknown>;
