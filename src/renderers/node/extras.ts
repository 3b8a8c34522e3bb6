// What users put on a host themselves. It goes live first, so that whatever restarts finds it in place.
import { BIN, MANIFESTS } from "../../spec/host-paths";
import type { HostSpec } from "../../spec/parse/host";
import { type Download, resolveTool } from "../../spec/resolve/artifacts";
import type { ClusterSpec } from "../../spec/resolve/cluster";
import type { NodeSpec } from "../../spec/resolve/node";
import { POD } from "../../spec/upstream/document-policies";
import { ANYTHING, type Feeds, makingEach } from "../feeds";
import { completed } from "../format/config-document";
import { sortedEntries } from "../format/serialize";
import { NAMESPACE } from "../objects/object";
import { file, type Link, type Service } from "../service";
import { manifestOf } from "../static-pod";

export const EXTRAS_FEEDS: Feeds = {
  "host files": ([path, part]) => (path && part !== "restarts" ? { changes: [], makes: path } : undefined),
  "host staticPods": makingEach((name) => `${MANIFESTS}/${name}.yaml`),
  "host binaries": ANYTHING,
  "kubelet image": ANYTHING,
};

export function toolDownloads(tools: HostSpec["binaries"] = {}): Download[] {
  return sortedEntries(tools).map((entry) => resolveTool(...entry));
}

export function toolLinks(directory: string, restarts: string[], tools: HostSpec["binaries"] = {}): Link[] {
  return sortedEntries(tools).map(([name, tool]) => {
    const { name: download, strip } = resolveTool(name, tool);
    const member = strip === undefined ? download : (tool.member ?? name);
    return { path: `${directory}/${name}`, download, member, restarts };
  });
}

export function hostExtras({ minor }: ClusterSpec, node: NodeSpec): Service {
  const files = sortedEntries(node.host.files ?? {}).map(([path, { content, ...options }]) =>
    file(path, content!, options),
  );
  const pods = sortedEntries(node.host.staticPods ?? {}).map(([name, pod]) =>
    file(
      `${MANIFESTS}/${name}.yaml`,
      manifestOf(completed(POD, minor, { metadata: { name, namespace: NAMESPACE } }, pod)),
    ),
  );
  // A container keeps the file that was mounted into it.
  const links = toolLinks(BIN, node.kubelet.image ? ["kubelet"] : [], node.host.binaries);
  return { name: "extras", kind: "check", probe: ["nothing"], files: [...files, ...pods], links };
}
