// Server-side apply, of our objects and of users'.
import type { Document } from "../../protocol/cluster-work";
import { type Api, Unmet } from "./api";
import { MANAGER, markOrigins } from "./origins";

export const APPLY = `apply --server-side --force-conflicts --field-manager=${MANAGER} --validate=false --request-timeout=60s --filename=-`;

export function textOfDocument({ metadata, rest }: Document): string {
  return `{"metadata":${JSON.stringify(metadata)},${rest.slice(1)}`;
}

export async function applyOnce(api: Api, documents: Document[]): Promise<void> {
  const [marked, problems] = await markOrigins(api, documents);
  if (marked.length > 0) await api.kubectl(APPLY, [], marked.map(textOfDocument).join("\n"));
  if (problems.length > 0) throw new Unmet(problems.join("\n"));
}

/** A refusal may quote a Secret's value. */
function quoted(api: Api, refusal: string): Promise<string> {
  const text = refusal.replace(/Invalid value: "([^"\\\n]|\\.)*"/g, "Invalid value").replace(/, got .*/g, "");
  return api.redact(text.split("\n").slice(-10).join("\n"));
}

/** A new API server may still lack its namespaces, and an object may need a definition or a webhook. */
export async function apply(api: Api, what: string, documents: Document[]): Promise<void> {
  const despair = async (error: Error): Promise<never> => {
    if (!(error instanceof Unmet) || !/ is invalid: |failed to create typed patch/.test(error.message)) throw error;
    throw new Error(`The API refuses ${what}:\n${await quoted(api, error.message)}\nCorrect that, and run pulumi up.`);
  };
  await api.until(
    `the API to accept ${what}`,
    () => applyOnce(api, documents).catch(despair),
    async (last) => `Gave up on the API to accept ${what} after ${api.timeout} s:\n${await quoted(api, last)}`,
  );
}
