import { createHash } from "node:crypto";
import { relative } from "node:path/posix";
import type { types } from "@pulumi/kubernetes";
import { DOCUMENT_FILES, KUBERNETES, MANIFESTS, POD_UIDS, type PodName, usersFilesOf } from "../spec/host-paths";
import type { ComponentSpec, WithSecretFiles } from "../spec/parse/control-plane";
import { merge } from "../spec/resolve/merge";
import { changing, type Feeds, makingEach } from "./feeds";
import { shortHash } from "./format/hashes";
import { clientPair, localKubeconfig } from "./format/kubeconfig";
import { patchPod } from "./format/pod-patch";
import { sortedEntries, toJson, toYaml } from "./format/serialize";
import { credential, directory, type Directory, file, type File, keyPair, type Service } from "./service";

type Container = types.input.core.v1.Container;
type HttpGet = types.input.core.v1.HTTPGetAction;

export interface PodDetails {
  image: string;
  /** Never expanded by the kubelet. */
  command: string[];
  cpu: string;
  port: number;
  probe: string[];
  /** What the kubelet asks to decide that the process is alive and, if that differs, ready. */
  liveness?: HttpGet;
  readiness?: HttpGet;
  /** Further directories that the process writes to. */
  writable?: string[];
  /** Those of other programs, whose sockets it connects to. */
  socketFolders?: string[];
  /** Set where the image's binary carries a file capability, and so cannot start without it. */
  capabilities?: string[];
  reloadSignal?: string;
}

/** The kubelet would take `$(NAME)` for a variable, and makes `$` of `$$`. */
function unexpanded(text: string): string {
  return text.replaceAll("$", "$$$$");
}

/** The kubelet's own uid for a static pod differs between its minors, so its upgrade would restart the pod unwatched. */
export function manifestOf(pod: object): string {
  const uid = createHash("sha256").update(toJson(pod)).digest("hex").slice(0, 32);
  return toYaml(merge<object>(pod, { metadata: { uid } }));
}

export function manifestPath(name: PodName): string {
  return `${MANIFESTS}/${name}.yaml`;
}

/** What all of the control plane's pods take from their `option`, and the `documents` of this one. */
export function podFeeds(name: PodName, option: string, documents: (keyof typeof DOCUMENT_FILES)[] = []): Feeds {
  const manifest = manifestPath(name);
  const own = documents.map((field) => [
    `${option} ${field}`,
    () => ({ changes: [manifest], makes: `${KUBERNETES}/${name}/${DOCUMENT_FILES[field]}` }),
  ]);
  return {
    [`${option} flags|env|podPatch`]: changing(manifest),
    [`${option} files`]: makingEach((fileName) => `${usersFilesOf(name)}/${fileName}`, manifest),
    ...Object.fromEntries(own),
  };
}

/** Collects a static pod's files, which sit in its own directory and are readable by its own uid alone. */
export class StaticPod {
  readonly directory: string;
  private readonly owner: string;
  private readonly files: File[] = [];

  constructor(
    private readonly name: PodName,
    private readonly minor: string,
    private readonly settings: ComponentSpec & WithSecretFiles = {},
  ) {
    this.directory = `${KUBERNETES}/${name}`;
    this.owner = String(POD_UIDS[name]);
    for (const [fileName, content] of sortedEntries(settings.files ?? {})) {
      this.add(relative(this.directory, `${usersFilesOf(name)}/${fileName}`), content);
    }
  }

  /** Adds a file whose change restarts the pod, and returns its path. */
  add(fileName: string, content: File["content"]): string {
    const path = `${this.directory}/${fileName}`;
    this.files.push(file(path, content, { mode: 0o400, owner: this.owner, restarts: [this.name] }));
    return path;
  }

  addCa(fileName: string, ca: string): string {
    return this.add(fileName, credential(`${ca}.bundle`, "certificate"));
  }

  /** Adds a certificate and its key, and returns their path without the ending. */
  addPair(name: string): string {
    const base = `${this.directory}/${name}`;
    this.files.push(...keyPair(base, name, this.owner));
    return base;
  }

  addKubeconfig(caPath: string, pair: string): string {
    return this.add("kubeconfig", localKubeconfig(caPath, clientPair(this.addPair(pair))));
  }

  service(details: PodDetails): Service {
    const { name, owner } = this;
    const writable = (details.writable ?? []).map((path): Directory => directory(path, 0o700, owner));
    const manifest = manifestOf(patchPod(this.manifest(details), this.settings.podPatch, this.minor));
    return {
      name,
      kind: "pod",
      probe: details.probe,
      reloadSignal: details.reloadSignal,
      images: [details.image],
      ports: [details.port],
      directories: [directory(this.directory, 0o750, "root", owner), ...writable],
      // The manifest comes last, so that the files are in place when the kubelet sees it.
      files: [...this.files, file(manifestPath(name), manifest, { restarts: [name] })],
    };
  }

  /**
   * Covers no key, certificate or secret, so it is known in preview and cannot confirm a guess. The host restarts the pod
   * for those by itself.
   */
  private filesVersion(): string {
    const restarting = this.files.filter(({ restarts }) => restarts.length > 0);
    const isSecret = (path: string): boolean =>
      this.settings.secretFiles?.includes(relative(this.directory, path)) ?? false;
    const entries = restarting.map(({ path, content }) => [
      path,
      typeof content !== "string" ? content.needs : isSecret(path) ? [] : content,
    ]);
    return shortHash(toJson(Object.fromEntries(entries)));
  }

  private container({ image, command, cpu, liveness, readiness, capabilities }: PodDetails): Container {
    const env = sortedEntries(this.settings.env ?? {}).map(([name, value]) => ({ name, value: unexpanded(value) }));
    return {
      name: this.name,
      image,
      command: command.map(unexpanded),
      env: env.length > 0 ? env : undefined,
      resources: { requests: { cpu } },
      securityContext: {
        allowPrivilegeEscalation: false,
        capabilities: { drop: ["ALL"], add: capabilities },
        readOnlyRootFilesystem: true,
      },
      startupProbe: liveness && { httpGet: liveness, periodSeconds: 2, timeoutSeconds: 15, failureThreshold: 120 },
      livenessProbe: liveness && { httpGet: liveness, periodSeconds: 10, timeoutSeconds: 15, failureThreshold: 8 },
      readinessProbe: readiness && { httpGet: readiness, periodSeconds: 2, timeoutSeconds: 15 },
    };
  }

  private manifest(details: PodDetails): types.input.core.v1.Pod {
    const uid = POD_UIDS[this.name];
    const mounts = [this.directory, ...(details.writable ?? [])].map((path, index) => ({
      name: index === 0 ? "files" : `data-${index}`,
      mountPath: path,
      readOnly: index === 0,
    }));
    const sockets = (details.socketFolders ?? []).map((mountPath, index) => ({
      name: `sockets-${index}`,
      mountPath,
      readOnly: true,
    }));
    return {
      apiVersion: "v1",
      kind: "Pod",
      metadata: {
        name: this.name,
        namespace: "kube-system",
        labels: { component: this.name, tier: this.name === "kube-api-proxy" ? "node" : "control-plane" },
        annotations: details.reloadSignal ? undefined : { "kubestrap/files-version": this.filesVersion() },
      },
      spec: {
        containers: [{ ...this.container(details), volumeMounts: [...mounts, ...sockets] }],
        hostNetwork: true,
        // The kubelet reads the number, and the API server checks it against the name.
        priority: 2000001000,
        priorityClassName: "system-node-critical",
        securityContext: {
          runAsUser: uid,
          runAsGroup: uid,
          runAsNonRoot: true,
          seccompProfile: { type: "RuntimeDefault" },
        },
        // Directories, because a mounted file would keep showing the one that a rename has replaced.
        volumes: [...mounts, ...sockets].map(({ name, mountPath }, index) => ({
          name,
          hostPath: { path: mountPath, type: index < mounts.length ? "Directory" : "DirectoryOrCreate" },
        })),
      },
    };
  }
}

export function localHttps(port: number, path: string): HttpGet {
  return { scheme: "HTTPS", host: "127.0.0.1", port, path };
}
