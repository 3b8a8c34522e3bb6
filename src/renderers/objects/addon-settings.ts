// How an add-on's files and variables reach its pods: from a ConfigMap, or from Secrets if they are secret.
import type { types } from "@pulumi/kubernetes";
import type { AddonName } from "../../spec/resolve/addons";
import type { ClusterSpec } from "../../spec/resolve/cluster";
import { fingerprint } from "../format/hashes";
import { patchPod } from "../format/pod-patch";
import { toJson } from "../format/serialize";
import { configMap, type KubernetesObject, systemObject } from "./object";

interface Container {
  name: string;
  env?: { name: string; value?: string }[];
}

interface Template {
  metadata: { labels: object; annotations?: object };
  spec: { volumes?: object[]; containers: object[]; initContainers?: object[] };
}

export interface AddonFiles {
  name: string;
  addon: AddonName;
  files: Record<string, string>;
  /** A hash of them, whose change restarts the pods. */
  version: string;
}

function secret(name: string, texts: Record<string, string>): KubernetesObject {
  const entries = Object.entries(texts).map(([key, text]) => [key, Buffer.from(text).toString("base64")]);
  const body = { apiVersion: "v1", kind: "Secret", data: Object.fromEntries(entries) } as const;
  return systemObject<types.input.core.v1.Secret>(name, body);
}

/** Moves these variables' values out of the template. */
function takeVariables(
  template: Template,
  variables: [container: string, name: string][],
  secretName: string,
): { template: Template; values: Record<string, string> } {
  const values: Record<string, string> = {};
  const referring = ({ env, ...container }: Container): object => ({
    ...container,
    env: env?.map((entry) => {
      if (!variables.some(([owner, name]) => owner === container.name && name === entry.name)) return entry;
      const key = `${container.name}.${entry.name}`.replace(/[^\w.-]/g, "_");
      // The kubelet would have made `$` of `$$`.
      values[key] = entry.value!.replaceAll("$$", () => "$");
      return { name: entry.name, valueFrom: { secretKeyRef: { name: secretName, key } } };
    }),
  });
  const [containers, initContainers] = [template.spec.containers, template.spec.initContainers].map((list) =>
    (list as Container[] | undefined)?.map(referring),
  );
  return { template: { ...template, spec: { ...template.spec, containers: containers!, initContainers } }, values };
}

/** Gives a pod the volume `files`, if it has any, and the user's patch. `objects` are what it reads. */
export function withSettings(
  cluster: ClusterSpec,
  { name, addon, files, version }: AddonFiles,
  { metadata, spec }: Template,
): { template: object; objects: KubernetesObject[] } {
  const { podPatch, secrets } = cluster.addons[addon]!;
  const [filesName, variablesName] = [`${name}-secret-files`, `${name}-secret-env`];
  const source = secrets?.config ? { secret: { secretName: filesName } } : { configMap: { name } };
  const hasFiles = Object.keys(files).length > 0;
  const [own, maps] = hasFiles ? [[{ name: "files", ...source }], [configMap(name, files)]] : [[], []];
  const patched = (filesVersion: string): Template =>
    patchPod(
      {
        metadata: { ...metadata, annotations: { ...metadata.annotations, "kubestrap/files-version": filesVersion } },
        spec: { ...spec, volumes: [...own, ...(spec.volumes ?? [])] },
      },
      podPatch,
      cluster.minor,
    );
  if (!secrets) return { template: patched(version), objects: maps };

  // Keyed, or whoever can read the pod could confirm a guess.
  const keyed = cluster.fingerprintKey ? fingerprint(cluster.fingerprintKey, toJson([files, podPatch])) : "secret";
  const { template, values } = takeVariables(patched(keyed), secrets.variables, variablesName);
  const objects = [
    ...(secrets.config ? [secret(filesName, files)] : maps),
    ...(Object.keys(values).length > 0 ? [secret(variablesName, values)] : []),
  ];
  return { template, objects };
}
