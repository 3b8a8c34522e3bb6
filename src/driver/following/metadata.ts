// A host from user data registers with its pool's labels and taints. Later, only an administrator may change them all.
import type { NodeMetadata } from "../../spec/resolve/node";
import { type Api, ifUnmet } from "../api";
import type { LiveNode } from "../kubernetes";
import { noteOn } from "../node-notes";

/** `node` is from before its change, which notes anew what it has from its pool. */
export async function followMetadata(api: Api, node: LiveNode, wanted: NodeMetadata): Promise<void> {
  const { name } = node.metadata;
  const had: Partial<Record<keyof NodeMetadata, string[]>> = JSON.parse(noteOn(node, "from-pool") ?? "{}");
  const patchOf = (field: "labels" | "annotations"): object => ({
    ...Object.fromEntries((had[field] ?? []).map((key) => [key, null])),
    ...wanted[field],
  });
  const patch = JSON.stringify({ metadata: { labels: patchOf("labels"), annotations: patchOf("annotations") } });
  await api.until(`the labels of ${name}`, () =>
    api.kubectl("patch node --type=merge --patch-file=/dev/stdin", [name], patch),
  );
  for (const taint of (had.taints ?? []).filter((old) => !wanted.taints.includes(old)))
    await api.kubectl("taint node", [name, `${taint}-`]).catch(ifUnmet(""));
  // One that it had and has lost was meant for its start.
  const added = wanted.taints.filter((taint) => !had.taints?.includes(taint));
  if (added.length > 0)
    await api.until(`the taints of ${name}`, () => api.kubectl("taint --overwrite node", [name, ...added]));
}
