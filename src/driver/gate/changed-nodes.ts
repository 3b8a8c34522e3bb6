// Which nodes an unfinished `up` has changed. A host marks its Node as it changes, and `roster` catches up with the mark.
import { type Api, ifUnmet } from "../api";

const OUTPUT = `--output=jsonpath={range .items[*]}{.metadata.name} {.metadata.annotations.kubestrap/changed} {.metadata.annotations.kubestrap/generation}{"\\n"}{end}`;

/** Nothing, if the API does not say. */
export async function changedNodes(api: Api): Promise<string[] | undefined> {
  const rows = await api.kubectl("get nodes --request-timeout=10s", [OUTPUT]).catch(ifUnmet(undefined));
  return rows?.split("\n").flatMap((row) => {
    const [name = "", changed = "", seen = ""] = row.split(" ");
    return changed > seen ? name : [];
  });
}

export function listNodes(names: string[]): string {
  const shown = names.length > 20 ? [...names.slice(0, 20), `and ${names.length - 20} more`] : names;
  return shown.join(", ");
}

/** A sentence for an error. */
export async function whoKeepsTheChange(api: Api): Promise<string> {
  const names = await changedNodes(api);
  if (!names) return "";
  if (names.length === 0) return "No other node has changed.";
  return `These nodes keep their change until you revert it: ${listNodes(names)}.`;
}
