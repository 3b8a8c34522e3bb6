// Reads a cluster that kubeadm made, through one of its control planes. It changes nothing.
import { outputOf } from "../api";
import type { AskedHost } from "../host-session";
import { type LiveNode, type LiveObject, type LivePod, objectsIn } from "../kubernetes";
import { askAbout, type PodSpec } from "./installation";

export interface Member {
  name?: string;
  peerURLs: string[];
  isLearner?: boolean;
  isHealthy: boolean;
}

export type ScheduledPod = LivePod & { spec: PodSpec };

export interface RunningCluster {
  nodes: LiveNode[];
  pods: ScheduledPod[];
  /** Absent if kubeadm runs no etcd on that control plane. */
  etcd?: { members: Member[]; alarms: string[]; version: string };
}

/** With kubeadm's administrator's credentials. */
export function kubeadmsKubectl(host: AskedHost, words: string, input?: string): Promise<string> {
  return outputOf(host.ask(["kubeadm", "kubectl", "--request-timeout=60s", ...words.split(" ")], input));
}

export async function listed<T = LiveObject>(host: AskedHost, words: string): Promise<T[]> {
  return objectsIn<T>(await kubeadmsKubectl(host, `get --ignore-not-found --output=json ${words}`));
}

export const addressOfMember = ({ peerURLs }: Pick<Member, "peerURLs">): string =>
  new URL(peerURLs[0]!).hostname.replace(/[[\]]/g, "");

async function readEtcd(host: AskedHost): Promise<RunningCluster["etcd"]> {
  const call = async <T>(address: string, path: string, body?: object): Promise<T> =>
    JSON.parse(await askAbout(host, "etcd", address, path, ...(body ? ["--data", JSON.stringify(body)] : [])));
  const own = <T>(path: string, body?: object): Promise<T> => call<T>("127.0.0.1", path, body);
  const { members } = await own<{ members: Member[] }>("/v3/cluster/member/list", {});
  const { alarms = [] } = await own<{ alarms?: { alarm: string }[] }>("/v3/maintenance/alarm", { action: "GET" });
  for (const member of members)
    member.isHealthy = await call<{ health: string }>(addressOfMember(member), "/health?exclude=NOSPACE").then(
      ({ health }) => health === "true",
      () => false,
    );
  const { etcdserver } = await own<{ etcdserver: string }>("/version");
  return { members, alarms: alarms.map(({ alarm }) => alarm), version: etcdserver };
}

export async function readCluster(host: AskedHost): Promise<RunningCluster> {
  return {
    nodes: await listed<LiveNode>(host, "nodes"),
    pods: await listed<ScheduledPod>(
      host,
      "pods --all-namespaces --field-selector=status.phase!=Succeeded,status.phase!=Failed",
    ),
    etcd: await readEtcd(host).catch(() => undefined),
  };
}
