// What `objects` and `roster` make sure of first.
import { factsIn, type Report, textOf } from "../../protocol/host-report";
import { keyringLines } from "../../protocol/records";
import { recordName } from "../../renderers/objects/node-pool";
import type { HostSession } from "../host-session";
import { SYSTEM } from "../kubernetes";
import { Api, type WorkingApi } from "../api";
import { clearSpaceAlarm } from "../etcd-space";

async function refuseNamesake(api: Api, poolId: string): Promise<void> {
  const name = recordName(api.owner);
  const [record] = await api.until("the API", () => api.list(`configmap/${name} ${SYSTEM} --ignore-not-found`));
  if ((record?.data?.id ?? poolId) === poolId) return;
  throw new Error(
    `The cluster already has a pool named ${api.owner.replace(/^pool\./, "")}, from another stack. Give this one another name.\n` +
      `If that stack's state is lost, run: kubectl --namespace kube-system delete configmap ${name}`,
  );
}

export async function beginWork(host: HostSession): Promise<[WorkingApi, Report]> {
  const { poolId, keyrings } = host.values;
  const report = factsIn(await host.run("begin_work"));
  const api = new Api(host, Number(report.get("time")) * 1000 - Date.now());
  if (poolId) await refuseNamesake(api, poolId);
  if (keyrings && report.has("keyrings") && textOf(report, "keyrings") !== keyringLines(keyrings).join("\n")) {
    throw new Error(
      `This stack's keys are not those that ${host.target.node} runs on. If its state is older than the hosts, import the newest; ` +
        "otherwise run pulumi up with no --target.",
    );
  }
  await clearSpaceAlarm(host, textOf(report, "etcd-alarms"));
  return [api, report];
}
