// The checks' requests to the API. They are many, and kubectl takes longer to start than the API to answer.
import type { KubernetesObject } from "../../renderers/objects/object";
import { type Api, outputOf, Unmet } from "../api";
import type { LiveObject } from "../kubernetes";

/** Gives the answer's body. */
async function request({ host }: Api, question: string[], body?: string): Promise<string> {
  const stdout = await outputOf(host.ask(["request", ...question], body));
  const end = stdout.lastIndexOf("\n");
  const [text, code] = [stdout.slice(0, end), Number(stdout.slice(end))];
  if (code < 300) return text;
  const { reason = code, message = text.trim() } = text.startsWith("{") ? JSON.parse(text) : {};
  throw new Unmet(`Error from server (${reason}): ${message}`);
}

/** Only for kinds whose plural adds an s. */
export function pathOf({ apiVersion, kind, metadata: { namespace, name } }: KubernetesObject): string {
  const group = apiVersion === "v1" ? "/api/v1" : `/apis/${apiVersion}`;
  return `${group}/namespaces/${namespace}/${kind.toLowerCase()}s/${name}`;
}

export function read(api: Api, path: string): Promise<string> {
  return request(api, ["GET", path]);
}

/** `query` has the selectors. */
export async function listAt<T extends LiveObject>(
  api: Api,
  path: string,
  query: Record<string, string>,
): Promise<T[]> {
  const { apiVersion, kind, items } = JSON.parse(await read(api, `${path}?${new URLSearchParams(query)}`));
  return items.map((item: object) => ({ apiVersion, kind: kind.replace(/List$/, ""), ...item }));
}

/** Makes it, or changes it. */
export async function put<T>(api: Api, object: KubernetesObject): Promise<T> {
  const question = ["PATCH", `${pathOf(object)}?fieldManager=kubestrap-probe`, "application/apply-patch+yaml"];
  return JSON.parse(await request(api, question, JSON.stringify(object)));
}

export async function remove(api: Api, object: KubernetesObject): Promise<void> {
  await request(api, ["DELETE", `${pathOf(object)}?propagationPolicy=Background`]);
}

/** Nothing, if the watch has none within the seconds. */
export function firstEvent({ host }: Api, path: string, name: string, seconds: number): Promise<string> {
  return outputOf(
    host.ask(["first-event", `${path}?watch=1&timeoutSeconds=${seconds}&fieldSelector=metadata.name=${name}`]),
  );
}
