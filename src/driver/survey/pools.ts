// A NodePool's nodes change in another stack. Each notes on its Node what it knows of the cluster, and the
// cluster refuses a change that would leave one behind.
import type { Values } from "../../protocol/verb-data";
import { OWNER } from "../../renderers/objects/object";
import { KEYRING_OPTIONS, type KeyringName } from "../../spec/resolve/keyrings";
import { MAX_KUBELET_LAG, minorsBetween } from "../../spec/transitions/versions";
import type { HostSession } from "../host-session";
import { kubectl, type LiveNode, objectsIn, readinessOf } from "../kubernetes";

/** `known` has addresses, and "OPTION/NAME/USE" for each key. */
export function lossesOf(known: string[], kubelet: string, version: string, program: Values): string[] {
  const { controlPlanes = [], keyrings = {} } = program;
  const keyLosses = Object.entries(keyrings).flatMap(([ring, { active, fingerprints }]) => {
    const option = KEYRING_OPTIONS[ring as KeyringName];
    const keys = known.map((entry) => entry.split("/")).filter(([first]) => first === option);
    const lacksActive = keys.length > 0 && !keys.some(([, name]) => name === active);
    return [
      ...(lacksActive ? [`has yet to get ${option}.keys.${active}, so that cannot be activated`] : []),
      ...keys.flatMap(([, name, use]) =>
        use === "active" && !(name! in fingerprints) ? `still uses ${option}.keys.${name}` : [],
      ),
    ];
  });
  return [
    ...(controlPlanes.some(({ address }) => known.includes(address)) ? [] : ["knows none of these control planes"]),
    ...(minorsBetween(kubelet, version) > MAX_KUBELET_LAG
      ? [`runs ${kubelet}, which is too old for this version`]
      : []),
    ...keyLosses,
  ];
}

function refusalsFor(node: LiveNode, version: string, program: Values): string[] {
  const { name, labels, annotations } = node.metadata;
  const [pool, known] = [labels![OWNER.label]!.replace(/^pool\./, ""), annotations?.["kubestrap/knows"]];
  const isNamesake = program.controlPlanes?.some((other) => other.name === name);
  // One that is not Ready takes whatever it is given when it returns.
  const losses =
    known && readinessOf(node) === "True"
      ? lossesOf(known.split(","), node.status.nodeInfo.kubeletVersion, version, program)
      : [];
  return [
    ...(isNamesake ? [`${name} is a node of the pool ${pool}. Give the control plane another name.`] : []),
    ...losses.map(
      (loss) => `A node of the pool ${pool} ${loss}. Put that back, and run pulumi up in the pool's stack first.`,
    ),
  ];
}

/** With no API, there are none. */
export async function refusalsForPools(host: HostSession, version: string): Promise<string[]> {
  const selector = `--selector=${OWNER.label},${OWNER.label}!=${OWNER.value}`;
  const { stdout } = await kubectl(host, `get nodes ${selector} --request-timeout=3s --output=json`);
  return [...new Set(objectsIn<LiveNode>(stdout).flatMap((node) => refusalsFor(node, version, host.values)))].sort();
}
