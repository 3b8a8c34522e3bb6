// What is timed. Each case gives seconds for each of its marks, for one installer, and leaves the hosts bare.
import { cpus } from "node:os";
import type { Host } from "../host";
import type { Lab } from "../lab";
import { eventually, run } from "../shell";
import { busyboxPod } from "../workload";
import type { Contender, Hosts, Step } from "./contender";

export type Marks = Record<string, number>;

export interface Turn {
  lab: Lab;
  hosts: Hosts;
  contender: Contender;
  /** Called after each timed step. */
  afterStep(): Promise<void>;
}

export const UPGRADE_FROM = "1.33.4";

async function waitUntilServing({ controlPlanes, workers }: Hosts, kubectl: string): Promise<void> {
  const nodes = [...controlPlanes, ...workers].map(({ name }) => `node/${name}`).join(" ");
  const readyz = "timeout 120 sh -c 'until curl -skfo /dev/null https://127.0.0.1:6443/readyz; do sleep 0.1; done'";
  await Promise.all([
    controlPlanes[0]!.run(`${kubectl} wait --for=condition=Ready --timeout=120s ${nodes}`),
    ...controlPlanes.map((host) => host.run(readyz)),
  ]);
}

/** A new pod on the last worker asks until it has an answer. */
async function resolveFromPod({ controlPlanes: [first], workers }: Hosts, kubectl: string): Promise<void> {
  const name = "resolver";
  const lookUp = "timeout 1 nslookup -type=a kubernetes.default.svc.cluster.local";
  const pod = busyboxPod(
    name,
    (workers.at(-1) ?? first!).name,
    `until ${lookUp}; do sleep 0.2; done; echo resolved; sleep inf`,
  );
  await eventually("a pod", 60, () => first!.run(`${kubectl} apply --filename -`, { input: JSON.stringify(pod) }));
  await first!.run(`${kubectl} wait --for=condition=Ready --timeout=240s pod/${name}`);
  await first!.run(`timeout 240 grep -qx resolved <(${kubectl} logs --follow ${name} 2>&1)`);
}

/** Of the whole machine, since it started. */
function processorSeconds(): number {
  return cpus().reduce((sum, { times }) => sum + times.user + times.nice + times.sys + times.irq, 0) / 1000;
}

export async function secondsOf(step: () => Promise<unknown>): Promise<number> {
  await run(["sync"]);
  const started = Date.now();
  await step();
  return (Date.now() - started) / 1000;
}

/** Until the installer has returned, every node is Ready, every API server is ready, and `more` has ended. */
async function timed({ hosts, contender, afterStep }: Turn, step: Step, more?: typeof resolveFromPod): Promise<number> {
  const { kubectl } = contender;
  const seconds = await secondsOf(async () => {
    await step();
    await Promise.all([waitUntilServing(hosts, kubectl), more?.(hosts, kubectl)]);
  });
  await afterStep();
  return seconds;
}

async function withCluster(turn: Turn, version: string): Promise<void> {
  const { hosts, contender } = turn;
  await contender.prepare(version, hosts);
  await contender.create();
  await waitUntilServing(hosts, contender.kubectl);
  await hosts.controlPlanes[0]!.run(
    `${contender.kubectl} -n kube-system rollout status deployment/coredns --timeout=120s`,
  );
}

export async function create(turn: Turn): Promise<Marks> {
  const { lab, hosts, contender } = turn;
  await contender.prepare(lab.kubernetesVersion, hosts);
  let busyBefore = 0;
  const step = (): Promise<void> => {
    busyBefore = processorSeconds();
    return contender.create();
  };
  return { create: await timed(turn, step, resolveFromPod), "processor time": processorSeconds() - busyBefore };
}

export async function kubeletChange(turn: Turn): Promise<Marks> {
  await withCluster(turn, turn.lab.kubernetesVersion);
  return { "kubelet change": await timed(turn, await turn.contender.planKubeletChange(120)) };
}

export async function change(turn: Turn): Promise<Marks> {
  return {
    ...(await kubeletChange(turn)),
    "API-server change": await timed(turn, await turn.contender.planApiServerChange(7)),
  };
}

export async function upgrade(turn: Turn): Promise<Marks> {
  await withCluster(turn, UPGRADE_FROM);
  return { upgrade: await timed(turn, await turn.contender.planUpgrade()) };
}

/** On 4+2 hosts: 3+1 gains a worker, and then a fourth control plane takes the place of the third. */
export async function members(turn: Turn): Promise<Marks> {
  const { lab, hosts, contender } = turn;
  const [first, second, outgoing, incoming] = hosts.controlPlanes as [Host, Host, Host, Host];
  const on = (third: Host, workers: Host[]): Turn => ({
    ...turn,
    hosts: { controlPlanes: [first, second, third], workers },
  });
  await withCluster(on(outgoing, hosts.workers.slice(0, 1)), lab.kubernetesVersion);
  return {
    "worker added": await timed(
      on(outgoing, hosts.workers),
      await contender.planNewWorker(hosts.workers[1]!),
      resolveFromPod,
    ),
    "control plane replaced": await timed(
      on(incoming, hosts.workers),
      await contender.planReplacement(outgoing, incoming),
    ),
  };
}
