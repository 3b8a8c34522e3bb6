import { type Document, type DocumentRules, headerOf } from "../../spec/parse/documents";
import { merge } from "../../spec/resolve/merge";

/** The layers in turn, then what the cluster depends on, and the minor's `apiVersion` and `kind`. */
export function completed(rules: DocumentRules, minor: string, ...layers: (Document | undefined)[]): Document {
  return merge<Document>(...layers, rules.forced, headerOf(rules, minor));
}
