// Our annotations on Nodes. Each key is without its prefix.
import type { Api } from "./api";
import type { LiveNode } from "./kubernetes";

export const noteOn = (node: LiveNode | undefined, key: string): string | undefined =>
  node?.metadata.annotations?.[`kubestrap/${key}`];

/** Whether a roster has seen the node since that generation was staged. */
export function hasSeen(node: LiveNode | undefined, nonce: string): boolean {
  return noteOn(node, "generation") === nonce;
}

/** No value takes it off. */
export async function annotateNodes(api: Api, names: string[], key: string, value?: string): Promise<void> {
  const note = `kubestrap/${key}${value === undefined ? "-" : `=${value}`}`;
  if (names.length > 0) await api.until("the API", () => api.kubectl("annotate --overwrite nodes", [...names, note]));
}
