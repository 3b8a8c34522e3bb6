// Has the API server write objects again, which encrypts them with the active key.
import { type Api, Unmet } from "../api";
import { resourceAt } from "../encrypted-objects";

/** `listStale` gives the keys in etcd of those that need it. Says whether there were any. */
export async function rewriteStale(api: Api, listStale: () => Promise<string[]>): Promise<boolean> {
  let hasRewritten = false;
  const attempt = async (): Promise<void> => {
    const resources = new Set((await listStale()).map(resourceAt));
    if (resources.size === 0) return;
    hasRewritten = true;
    for (const resource of resources) await api.host.ask(["rewrite", resource!]);
    const left = (await listStale()).slice(0, 10).map((path) => `${resourceAt(path)} ${path}`);
    if (left.length > 0) throw new Unmet(left.join("\n"));
  };
  await api.until("objects to be rewritten with the active key", attempt, (last) =>
    [
      "These could not be rewritten with the active encryption key:",
      last,
      "See whether a webhook or policy refuses updates to them, and run pulumi up.",
    ].join("\n"),
  );
  return hasRewritten;
}
