// Server-side apply, of our objects and of users'.
import type { Document } from "../../protocol/cluster-work";
import { type Api, Unmet } from "../api";
import { type LiveObject, objectsIn } from "../kubernetes";
import { withLargeNumbersAsText } from "./large-numbers";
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
export function quoted(api: Api, refusal: string): Promise<string> {
  const text = refusal.replace(/Invalid value: "([^"\\\n]|\\.)*"/g, "Invalid value").replace(/, got .*/g, "");
  return api.redact(text.split("\n").slice(-10).join("\n"));
}

const INVALID = / is invalid: |failed to create typed patch/;

/** Another object of the same apply may mend these, which takes the API a moment to notice. */
const BY_ADMISSION = /violates PodSecurity|denied (the )?request|failed calling webhook.*service "[^"]+" not found/;
const ADMISSION_SECONDS = 10;

/** A new API server may still lack its namespaces, and an object may need a definition or a webhook. */
function untilAccepted<T>(api: Api, what: string, attempt: () => Promise<T>): Promise<T> {
  const start = performance.now();
  const despair = async (error: Error): Promise<never> => {
    const isFinal =
      INVALID.test(error.message) ||
      (BY_ADMISSION.test(error.message) && performance.now() > start + ADMISSION_SECONDS * 1000);
    if (!(error instanceof Unmet) || !isFinal) throw error;
    throw new Error(`The API refuses ${what}:\n${await quoted(api, error.message)}\nCorrect that, and run pulumi up.`);
  };
  return api.until(
    `the API to accept ${what}`,
    () => attempt().catch(despair),
    async (last) => `Gave up on the API to accept ${what} after ${api.timeout} s:\n${await quoted(api, last)}`,
  );
}

export function apply(api: Api, what: string, documents: Document[]): Promise<void> {
  return untilAccepted(api, what, () => applyOnce(api, documents));
}

/** The objects as an apply would leave them. */
export async function dryRunOnce<T = LiveObject>(api: Api, documents: Document[]): Promise<T[]> {
  const stdout = await api.kubectl(
    `${APPLY} --dry-run=server --output=json`,
    [],
    documents.map(textOfDocument).join("\n"),
  );
  return objectsIn<T>(withLargeNumbersAsText(stdout));
}

export function dryRun<T = LiveObject>(api: Api, what: string, documents: Document[]): Promise<T[]> {
  return untilAccepted(api, what, () => dryRunOnce<T>(api, documents));
}
