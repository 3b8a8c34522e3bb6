import {
  boolean,
  line,
  matching,
  object,
  type Parsed,
  type Parser,
  plain,
  refine,
  required,
  trimmed,
} from "./combinators";
import { absolutePath } from "./process";

const snapshot: Parser<string> = refine(line, (typed, place) => {
  const text = typed.trim();
  if (text.startsWith("/")) return absolutePath(text, place);
  return /^https?:\/\//i.test(text) && URL.canParse(text)
    ? new URL(text).href
    : place.refuse("must be an absolute path on that node, or an http or https URL");
});

/** Hosts remember it in a file's name. */
export const runId: Parser<string> = matching(
  /^\w[\w.-]{0,62}$/,
  "up to 63 letters, digits, dots and dashes, such as 2027-01-31",
);

export const restoreSchema = plain(
  object({
    id: plain(required(runId, "give any name that no earlier restore had")),
    node: plain(required(trimmed, "name the control plane that has the data or the snapshot")),
    snapshot,
    force: boolean,
  }),
);

export type RestoreSpec = Parsed<typeof restoreSchema>;
