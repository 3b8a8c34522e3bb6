// Whether the cluster takes writes past its webhooks and policies. Nothing is stored.
import { type Document, documentOf } from "../../protocol/cluster-work";
import type { Api } from "../api";
import { podSpecOf } from "../gate/probe";
import { kubectl } from "../kubernetes";
import { APPLY, textOfDocument } from "./apply";

const NAME = "kubestrap-probe";
const labels = { app: NAME };
const template = { metadata: { labels }, spec: podSpecOf("pause") };

const EVERYDAY = [
  { apiVersion: "v1", kind: "ConfigMap" },
  { apiVersion: "v1", kind: "Secret" },
  { apiVersion: "v1", kind: "Service", spec: { clusterIP: "None" } },
  { apiVersion: "v1", kind: "Pod", spec: template.spec },
  { apiVersion: "apps/v1", kind: "Deployment", spec: { selector: { matchLabels: labels }, template } },
].map((body) => documentOf({ ...body, metadata: { name: NAME, namespace: "default" } }));

/** Why not, if it does not. A policy may well refuse some objects, but not all, and a webhook must answer. */
export async function obstacleToWrites({ host }: Api, manifests: Document[]): Promise<string | undefined> {
  const input = [...EVERYDAY, ...manifests].map(textOfDocument).join("\n");
  const { stdout, stderr } = await kubectl(host, `${APPLY} --dry-run=server --output=name`, [], input);
  const refusals = stderr.split("\n").filter((line) => line && !line.startsWith("Warning"));
  return (
    refusals.find((line) => line.includes("failed calling webhook")) ??
    (stdout.includes(`/${NAME}\n`) ? undefined : refusals[0])
  );
}
