// What the controller-manager and the scheduler have in common.
import { type Document, valueAt } from "../spec/documents";
import type { Flags } from "../spec/flags";
import { frontProxyFlags } from "./api-server";
import type { FlagValues } from "./flags";
import { localHttps, type PodDetails, type StaticPod } from "./static-pod";

/**
 * A leader that cannot renew its lease exits, and upstream's 10 s do not outlast a restart of its API server.
 * The lease must be the longer of the two, so our deadline goes when a user chooses the lease.
 */
export function leaseUnlessSet(flags?: Flags, config?: Document): { leaseDuration?: string; renewDeadline?: string } {
  const isSet = flags?.["leader-elect-lease-duration"] ?? valueAt(config, "leaderElection", "leaseDuration");
  return isSet ? {} : { leaseDuration: "30s", renewDeadline: "25s" };
}

/** Adds the component's credentials. Its flags leave it to the API server to decide who may call it. */
export function controllerAccess(pod: StaticPod, pair: string): { ca: string; kubeconfig: string; flags: FlagValues } {
  const ca = pod.addCa("ca.crt", "kubernetes-ca");
  const kubeconfig = pod.addKubeconfig(ca, pair);
  const flags = {
    "authentication-kubeconfig": kubeconfig,
    "authorization-kubeconfig": kubeconfig,
    "client-ca-file": ca,
    ...frontProxyFlags(pod),
    "bind-address": "127.0.0.1",
    profiling: false,
  };
  return { ca, kubeconfig, flags };
}

/** Both serve only on loopback, with certificates that they sign themselves. */
export function controllerHealth(port: number): Pick<PodDetails, "port" | "probe" | "liveness"> {
  return {
    port,
    probe: ["http", "--insecure", `https://127.0.0.1:${port}/healthz`],
    liveness: localHttps(port, "/healthz"),
  };
}
