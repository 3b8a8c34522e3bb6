// Whether a node may go from the versions that run to those of the program.
import { NodeState } from "../../args";
import { type Report, textOf } from "../../protocol/host-report";
import type { ControlPlane } from "../../protocol/records";
import { judgeEtcd, judgeVersions, minorsBetween, type NodeVersions } from "../../spec/transitions/versions";
import { isAtLeast, minorOf } from "../../spec/upstream/versions";
import type { HostSession } from "../host-session";
import { kubectl, type LiveNode, objectsIn } from "../kubernetes";

const hasPausedPeer = ({ values }: HostSession): boolean =>
  Boolean(values.controlPlanes?.some(({ state }) => state === NodeState.Paused));

/** A control plane's kubelet changes last, so its version is the whole host's. */
async function haveAllControlPlanes(host: HostSession, version: string): Promise<boolean> {
  const { stdout } = await kubectl(host, "get nodes --selector=node-role.kubernetes.io/control-plane --output=json");
  const minors = objectsIn<LiveNode>(stdout).map(({ status }) => minorOf(status.nodeInfo.kubeletVersion.slice(1)));
  return minors.length > 0 && minors.every((minor) => minor === minorOf(version));
}

export async function refusalsOfKubernetes(host: HostSession, report: Report, wanted: NodeVersions): Promise<string[]> {
  const own = textOf(report, "kubernetes-version");
  const live = { controlPlane: own, worker: report.has("etcd-version") ? undefined : own };
  const { refusals } = judgeVersions(live, wanted, hasPausedPeer(host));
  const goesBack =
    refusals.length === 0 && !live.worker && !wanted.worker && minorsBetween(own, wanted.controlPlane) < 0;
  if (!goesBack || !(await haveAllControlPlanes(host, own))) return refusals;
  return [
    `Every control plane runs Kubernetes ${minorOf(own)}, so that upgrade can no longer be taken back. Put kubernetesVersion back.`,
  ];
}

const activePeers = ({ values }: HostSession): ControlPlane[] =>
  (values.controlPlanes ?? []).filter(({ state }) => state === NodeState.Active);

/** The order of the commands sees to this, unless `--target` leaves some out. */
export async function refuseOlderApiServers(host: HostSession, wanted: string): Promise<void> {
  const peers = activePeers(host);
  const { stdout } = await host.ask(["api-versions", ...peers.map(({ address }) => address)]);
  for (const [index, answer] of stdout.split("\n").entries()) {
    const version: string | undefined = answer.endsWith("}") ? JSON.parse(answer).gitVersion.slice(1) : undefined;
    if (!version || minorsBetween(version, wanted) <= 0) continue;
    throw new Error(
      `The API server of ${peers[index]!.name} runs ${minorOf(version)}, and no kubelet or add-on may be newer.\n` +
        "Run pulumi up with no --target, which upgrades the control planes first.",
    );
  }
}

interface EtcdVersions {
  etcdserver: string;
  etcdcluster: string;
}

/** Of each member that answers, and knows its cluster's. */
async function versionsOfMembers(host: HostSession): Promise<EtcdVersions[]> {
  const found: EtcdVersions[] = [];
  for (const { address } of activePeers(host)) {
    const { hasFailed, stdout } = await host.ask(["etcd-versions", address]);
    if (!hasFailed && stdout.startsWith("{")) found.push(JSON.parse(stdout));
  }
  return found.filter(({ etcdcluster }) => etcdcluster?.startsWith("3."));
}

export async function refusalsOfEtcd(host: HostSession, report: Report, wanted: string): Promise<string[]> {
  const own = textOf(report, "etcd-version");
  if (minorsBetween(own, wanted) === 0) return [];
  const members = await versionsOfMembers(host);
  const ahead = members.find(({ etcdcluster }) => minorsBetween(etcdcluster, wanted) < 0);
  if (ahead) {
    return [
      `Every member has run etcd ${minorOf(ahead.etcdcluster)}, so its data cannot go back to ${minorOf(wanted)}. ` +
        `Set artifacts.binaries.etcd.version to ${own}, or set etcd.restore to a snapshot from before.`,
    ];
  }
  const oldest = members.reduce((least, { etcdserver }) => (isAtLeast(etcdserver, least) ? least : etcdserver), own);
  return judgeEtcd(oldest, wanted, hasPausedPeer(host)).refusals;
}
