// Whether a control plane does its work. `api` goes through its own API server.
import { type Api, outputOf, Unmet } from "../api";
import { conditionOf, type LivePod, SYSTEM } from "../kubernetes";
import { type Check, Harm, Lasting, MOOT } from "./examination";
import { lacksRoom, troubleOf } from "./pods";
import { DENIED, podSpecOf, type Probe } from "./probe";
import { firstEvent, listAt } from "./requests";
import type { Workload } from "./workloads";

/** Listing Secrets decrypts each, and only their names leave the host. */
async function writeReadAndWatch(api: Api, probe: Probe): Promise<void> {
  await probe.put({ apiVersion: "v1", kind: "Secret", stringData: { probe: probe.name } }, ["kube-system"]);
  const names = await api.kubectl(`get secrets ${SYSTEM} --output=name`);
  if (!names.includes(probe.name)) throw new Unmet("a Secret that was written cannot be read");
  if (!(await firstEvent(api, "/api/v1/namespaces/kube-system/secrets", probe.name, 2)).includes(probe.name))
    throw new Unmet("a watch does not see a new Secret");
}

function scheduling(api: Api, probe: Probe, image: () => Promise<string>): Check["run"] {
  const matchLabels = { app: probe.name };
  const metadata = { ...probe.marks, labels: { ...probe.marks.labels, ...matchLabels } };
  let namespaces: string[] | undefined;
  return async () => {
    const spec = { selector: { matchLabels }, template: { metadata, spec: podSpecOf(await image()) } };
    const deployment = await probe.put<Workload>({ apiVersion: "apps/v1", kind: "Deployment", spec }, namespaces);
    const pods = `/api/v1/namespaces/${deployment.metadata.namespace}/pods`;
    const [pod] = await listAt<LivePod>(api, pods, { labelSelector: `app=${probe.name}` });
    if (pod?.spec.nodeName) return probe.clear("Deployment");
    if (pod && lacksRoom(pod)) return MOOT;
    if (pod) throw new Unmet(`a Deployment's pod is not scheduled: ${troubleOf(pod)}`);
    const refusal = conditionOf(deployment, "ReplicaFailure")?.message;
    if (!refusal) throw new Unmet("a Deployment gets no pod. See the controller-manager that leads");
    const mayMove = DENIED.test(refusal) && !namespaces;
    if (mayMove) namespaces = ["kube-system"];
    throw new (mayMove || /service ?account/.test(refusal) ? Unmet : Lasting)(`a Deployment gets no pod: ${refusal}`);
  };
}

export async function etcdAlarms({ host }: Api): Promise<string> {
  return (await outputOf(host.ask(["etcd-alarms"]))).trim();
}

export function controlPlaneChecks(api: Api, probe: Probe, image: () => Promise<string>): Check[] {
  const assertNoAlarm = async (): Promise<void> => {
    const alarms = await etcdAlarms(api);
    if (alarms) throw new Harm(`etcd has the alarm ${alarms.replaceAll("\n", ", ")}`);
  };
  return [
    { name: "writes", run: () => writeReadAndWatch(api, probe) },
    { name: "etcd-alarms", isWatched: true, run: assertNoAlarm },
    { name: "scheduling", run: scheduling(api, probe, image) },
  ];
}
