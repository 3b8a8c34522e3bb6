// The kubelet logs parts of its configuration, and from 1.37 all of it. If that has secrets, its output is filtered.
import { KUBELET_LOG_FILTER } from "../../spec/host-paths";
import type { NodeSpec } from "../../spec/resolve/node";
import { toLines } from "../format/serialize";
import { confidential, file, type File } from "../service";

/** A shorter word would match what is no secret. */
const SHORTEST_WORD = 8;

/** Each secret as it is and as Go quotes it, and its words, since YAML folds a long line. */
function formsOf(secret: string): string[] {
  const words = secret.split(/\s+/).filter((word) => word.length >= SHORTEST_WORD);
  const parts = [...secret.split("\n"), ...words].filter((part) => part.trim());
  return parts.flatMap((part) => [JSON.stringify(part).slice(1, -1), part]);
}

export function logFilterFiles({ secretKubeletTexts }: NodeSpec): File[] {
  const forms = [...new Set(secretKubeletTexts.flatMap(formsOf))].sort((first, second) => second.length - first.length);
  const script = toLines(forms.map((form) => `s/${form.replace(/[\\/.*[^$]/g, "\\$&")}/[secret]/g`));
  return forms.length > 0 ? [file(KUBELET_LOG_FILTER, confidential(script), { restarts: ["kubelet"] })] : [];
}

/** What goes before the kubelet's command. The kubelet stays the unit's main process. */
export function logFilterPrefix({ secretKubeletTexts }: NodeSpec): string {
  const filter = `exec sed --unbuffered --file ${KUBELET_LOG_FILTER}`;
  return secretKubeletTexts.length > 0 ? `/bin/bash -c 'exec "$$@" 2> >(${filter})' kubelet ` : "";
}
