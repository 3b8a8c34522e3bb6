// What the commit of an adoption does in the cluster.
import { Adoption } from "../../args";
import type { Document } from "../../protocol/cluster-work";
import { merge } from "../../spec/resolve/merge";
import { type Api, outputOf, Unmet } from "../api";
import { type LiveObject, SYSTEM } from "../kubernetes";
import { addressing, find, MANAGER, ORIGIN_LABEL } from "./origins";
import { rewriteStale } from "./rewrite";

/** What marks a cluster as established, for as long as it has objects of kubeadm's. */
export const ADOPTED = "adopted";

/** `mark` is what the cluster has as that record. */
export function isCommitting(adoption: Adoption | undefined, mark: string): boolean {
  return adoption !== Adoption.Trial && (mark === ADOPTED || (!mark && adoption === Adoption.Commit));
}

const isAddon = ({ metadata }: Document): boolean => /^(kube-proxy|coredns|kube-dns)$/.test(metadata.name);

/** An apply removes only the fields that its manager owns, and an undo puts back only those. */
async function takeFields(api: Api, object: LiveObject): Promise<void> {
  const { apiVersion, kind, metadata } = object;
  // A kube-proxy exits when its file goes, so that stays until its pods have.
  if (kind !== "ConfigMap") {
    const written = (metadata.managedFields ?? []).filter(
      ({ manager, subresource }) => !subresource && manager !== "kube-controller-manager",
    );
    const fieldsV1 = merge<object>(...written.map((entry) => entry.fieldsV1));
    const managedFields = [{ manager: MANAGER, operation: "Apply", apiVersion, fieldsType: "FieldsV1", fieldsV1 }];
    await api.kubectl("patch --type=merge", [
      ...addressing(object),
      `--patch=${JSON.stringify({ metadata: { managedFields } })}`,
    ]);
  }
  await api.kubectl("label --overwrite", [...addressing(object), `${ORIGIN_LABEL}=true`]);
}

/** Makes kubeadm's kube-proxy and CoreDNS ours, as they are. */
export async function takeKubeadmsAddons(api: Api, documents: Document[]): Promise<void> {
  const addons = documents.filter(isAddon);
  if (addons.length === 0) return;
  await api.until("kubeadm's add-ons", async () => {
    const [found, problem] = await find(api, addons);
    if (problem) throw new Unmet(problem);
    for (const object of found) if (!object.metadata.labels?.[ORIGIN_LABEL]) await takeFields(api, object);
  });
}

async function encryptSecrets(api: Api): Promise<void> {
  const { host } = api;
  await rewriteStale(api, async () => (await outputOf(host.ask(["plain-secrets"]))).match(/.+/g) ?? []);
  await outputOf(host.ask(["back-up"]));
}

/** The binding of `kubeadm:cluster-admins` stays, as people's kubeconfigs depend on it. */
const BINDINGS = [
  "get-nodes",
  "kubelet-bootstrap",
  "node-autoapprove-bootstrap",
  "node-autoapprove-certificate-rotation",
];

export async function finishCommit(api: Api, hasOwnProxy: boolean): Promise<void> {
  await encryptSecrets(api);
  const removal = "delete --ignore-not-found --wait=false";
  const commands = [
    `${removal} ${SYSTEM} secrets --field-selector=type=bootstrap.kubernetes.io/token --selector=!kubestrap/owner`,
    `${removal} ${SYSTEM} configmap/kubeadm-config configmap/kubelet-config secret/kubeadm-certs`,
    `${removal} ${SYSTEM} roles,rolebindings kubeadm:kubelet-config kubeadm:nodes-kubeadm-config kubeadm:kubeadm-certs`,
    `${removal} clusterrole/kubeadm:get-nodes ${BINDINGS.map((name) => `clusterrolebinding/kubeadm:${name}`).join(" ")}`,
    ...(hasOwnProxy
      ? [`patch ${SYSTEM} configmap/kube-proxy --patch={"data":{"config.conf":null,"kubeconfig.conf":null}}`]
      : []),
  ];
  for (const command of commands) await api.until("kubeadm's objects to be deleted", () => api.kubectl(command));
}
