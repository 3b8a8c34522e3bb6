import type { Host } from "../host";

export interface Hosts {
  controlPlanes: Host[];
  workers: Host[];
}

/** An installer. Only `create` is timed. */
export interface Contender {
  prepare(): Promise<void>;
  create(): Promise<void>;
  /** Leaves the hosts bare, but for binaries and images. */
  remove(): Promise<void>;
  /** A kubectl command line that works on a control plane. */
  kubectl: string;
}
