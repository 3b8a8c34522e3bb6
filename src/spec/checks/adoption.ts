// Until its commit, an adopted cluster must stay one that kubeadm can take back.
import { Adoption, NodeState } from "../../args";
import type { ClusterInput } from "../parse/cluster";
import type { Place } from "../parse/combinators";
import { valueAt } from "../parse/documents";
import { mayGoBack } from "../resolve/cluster";
import { KEYRING_NAMES, KEYRING_OPTIONS, keyIn, resolveKeyrings } from "../resolve/keyrings";
import { isSettledInAll, layersOf } from "./layers";

const LATER = "must wait until adoption is commit";

function checkKeyrings(input: ClusterInput, root: Place): void {
  const keyrings = resolveKeyrings(input);
  for (const name of KEYRING_NAMES) {
    const { keys } = keyrings[name];
    const place = root.at(...KEYRING_OPTIONS[name].split("."));
    if (name === "encryption" && !input.encryption?.keyring) continue;
    if (keys.some((key) => !keyIn(input, name, key)?.isGiven))
      place.refuse("must have kubeadm's own key alone; kubestrap import puts that in the stack");
    else if (keys.length > 1 && name !== "encryption") place.refuse(`has several keys, and a rotation ${LATER}`);
  }
}

export function checkAdoption(input: ClusterInput, root: Place): void {
  if (!mayGoBack(input)) return;
  checkKeyrings(input, root);
  const flannel = root.at("network", "flannel", "enabled");
  if (input.network?.flannel?.enabled !== false && flannel.isSettled())
    flannel.refuse(`must be false, as another pod network ${LATER}`);
  for (const keys of [["etcd", "restore"], ["virtualIp"], ["retainHosts"]])
    if (valueAt(input, ...keys)) root.at(...keys).refuse(`${LATER}; remove it`);
  for (const [name, { state = NodeState.Active }] of Object.entries(input.nodes ?? {})) {
    if (state === NodeState.Lost) root.at("nodes", name, "state").refuse(`${LATER}; make it paused`);
    else if (state !== NodeState.Active && input.adoption === Adoption.GiveBack)
      root.at("nodes", name, "state").refuse("would leave its host behind; make it active");
    const layers = layersOf(input, name, root);
    const [settings, place] = layers.find(([{ containerd }]) => containerd?.managed !== undefined) ?? layers.at(-1)!;
    if (settings.containerd?.managed !== false && isSettledInAll(layers, "containerd", "managed"))
      place.at("containerd", "managed").refuse(`must be false, as another containerd ${LATER}`);
  }
}
