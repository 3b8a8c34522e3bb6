// The pods that an adoption would harm.
import { ADMIN_KUBECONFIG, KUBERNETES } from "../../spec/host-paths";
import { valueAt } from "../../spec/parse/documents";
import { amountOf } from "../gate/node-health";
import { type LiveNode, titleOf } from "../kubernetes";
import type { ScheduledPod } from "./running-cluster";

/** The obstacle, unless all is well. */
export const demand = (isWell: unknown, obstacle: string): string[] => (isWell ? [] : [obstacle]);

const ADMINISTRATORS = [ADMIN_KUBECONFIG, `${KUBERNETES}/super-admin.conf`];

interface Requirement {
  key: string;
  operator: string;
  values?: string[];
}

function stillSelects({ spec }: ScheduledPod, { metadata: { labels = {} } }: LiveNode): boolean {
  const holds = ({ key, operator, values = [] }: Requirement): boolean =>
    ({
      In: values.includes(labels[key]!),
      NotIn: !values.includes(labels[key]!),
      Exists: key in labels,
      DoesNotExist: !(key in labels),
      Gt: Number(labels[key]) > Number(values[0]),
      Lt: Number(labels[key]) < Number(values[0]),
    })[operator] ?? true;
  const required = ["affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms"];
  const terms = valueAt(spec, ...required) as { matchExpressions?: Requirement[] }[] | undefined;
  return (
    Object.entries(spec.nodeSelector ?? {}).every(([key, value]) => labels[key] === value) &&
    (terms?.some(({ matchExpressions = [] }) => matchExpressions.every(holds)) ?? true)
  );
}

/** What the proxy to the API asks for. As a critical pod, it would evict others to get that. */
const PROXY_CPU = 0.025;

export function obstaclesOfPods(node: LiveNode, all: ScheduledPod[], isWorker: boolean): string[] {
  const { name } = node.metadata;
  const pods = all.filter(({ spec }) => spec.nodeName === name);
  const requests = pods
    .flatMap(({ spec }) => spec.containers)
    .map(({ resources }) => valueAt(resources, "requests", "cpu"));
  const cpu = requests.reduce<number>((sum, each) => sum + amountOf(each as string | undefined), PROXY_CPU);
  const { cpu: offered, pods: places } = node.status.allocatable ?? {};
  return [
    ...pods.flatMap((pod) => [
      ...demand(
        stillSelects(pod, node),
        `${titleOf(pod)} no longer selects ${name}, so a kubelet that restarts would end it. Put the Node's label back.`,
      ),
      ...demand(
        !pod.spec.volumes?.some(({ hostPath }) => ADMINISTRATORS.includes(hostPath?.path ?? "")),
        `${titleOf(pod)} mounts kubeadm's administrator's kubeconfig, which will change. Give it a copy of its own.`,
      ),
    ]),
    ...demand(
      !isWorker || (cpu <= amountOf(offered) + 1e-9 && pods.length < amountOf(places)),
      `${name} has no room for one more pod of 25m, its proxy to the API. Move a pod away.`,
    ),
  ];
}
