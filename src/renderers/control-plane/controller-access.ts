// How the controller-manager and the scheduler reach the API, and are reached.
import type { FlagValues } from "../format/flags";
import { localHttps, type PodDetails, type StaticPod } from "../static-pod";
import { frontProxyFlags } from "./api-server";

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
