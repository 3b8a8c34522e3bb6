import { Role } from "../args";
import { type Effect, effectsOf, patternsOf, type Rendering } from "../renderers/feeds";
import { toLines } from "../renderers/format/serialize";
import { call } from "../renderers/format/shell";
import { type Generation, renderGeneration } from "../renderers/generation";
import { hostServiceFeeds, renderHostService } from "../renderers/host-service";
import { NODE_FEEDS, placementOf, servicesFor } from "../renderers/node-services";
import type { Service } from "../renderers/service";
import { asSeenBy, inLayers } from "../spec/argument-patterns";
import type { ClusterInput } from "../spec/parse/cluster";
import type { HostServiceInput } from "../spec/parse/host-service";
import type { Download } from "../spec/resolve/artifacts";
import { resolveCluster } from "../spec/resolve/cluster";
import { resolveNode } from "../spec/resolve/node";
import { poolOf } from "../spec/resolve/pool";
import type { NodeVersions } from "../spec/transitions/versions";
import { OWN } from "../spec/validate-node-pool";
import type { HostSettings } from "./contract";
import { hostServiceSettings, nodeSettings } from "./host-settings";
import type { Values } from "./verb-data";

/** A generation, with what the host program needs to know to run it. */
export interface HostPlan extends Generation {
  settings: HostSettings;
}

/** `shape` need have only the plain arguments. */
export function nodeRendering(shape: ClusterInput, name: string): Rendering<ClusterInput, HostPlan, Effect> {
  const [placement, pool] = [placementOf(shape, name), poolOf(shape, name)];
  const feeds = [NODE_FEEDS, ...servicesFor(placement).map((service) => service.feeds)];
  return {
    reads: inLayers(patternsOf(feeds), pool, name),
    render: (input) => {
      if (!input.kubernetesVersion) return undefined;
      const [cluster, node] = [resolveCluster(input), resolveNode(input, name)];
      return { ...renderGeneration(cluster, node, placement), settings: nodeSettings(cluster, node) };
    },
    effects: (path) => {
      const own = asSeenBy(pool, name, path);
      return own ? effectsOf(feeds, own) : [];
    },
  };
}

const WORKER = { isControlPlane: false, isSelfJoining: false };

const isOfHost = (pattern: string): boolean => /^(address|secondaryAddress|providerId)\b/.test(pattern);

const WORKER_FEEDS = [NODE_FEEDS, ...servicesFor(WORKER).map(({ feeds }) => feeds)].map((feeds) =>
  Object.fromEntries(Object.entries(feeds).filter(([pattern]) => !isOfHost(pattern))),
);

/** The arguments by which a worker's files may differ from its pool's, but for its name and addresses. */
export function ownPatterns(name: string): string[] {
  return patternsOf(WORKER_FEEDS).map((pattern) => `nodes ${name} ${pattern}`);
}

/** For all workers that are like this one or, given no name, that have no settings of their own. It has stand-ins for a host's. */
export function likeWorkersRendering(pool: string, name = OWN.name): Rendering<ClusterInput, HostPlan, Effect> {
  return {
    reads: inLayers(patternsOf(WORKER_FEEDS), pool, name),
    render: (input) => {
      if (!input.kubernetesVersion) return undefined;
      const cluster = resolveCluster(input);
      const nodes = { [name]: { ...input.nodes?.[name], role: Role.Worker, pool } };
      const secondaryAddress = cluster.network.podCidrs.length === 2 ? OWN.secondaryAddress : undefined;
      const node = { ...resolveNode({ ...input, nodes }, name), ...OWN, secondaryAddress };
      return { ...renderGeneration(cluster, node, WORKER), settings: nodeSettings(cluster, node) };
    },
    effects: (path) => {
      const own = asSeenBy(pool, name, path);
      return own ? effectsOf(WORKER_FEEDS, own) : [];
    },
  };
}

export function hostServiceRendering(name: string): Rendering<HostServiceInput, HostPlan, Effect> {
  const feeds = [hostServiceFeeds(name)];
  return {
    reads: patternsOf(feeds),
    render: (input) => ({ ...renderHostService(input), settings: hostServiceSettings(input) }),
    effects: (path) => effectsOf(feeds, path),
  };
}

function downloadCalls({ name, sources, strip }: Download): string[] {
  return sources.map(({ architecture, url, sha256 = "", checksumsUrl = "" }) =>
    call("plan_download", name, architecture, url, sha256, checksumsUrl, strip ?? ""),
  );
}

function serviceCalls(service: Service): string[] {
  const {
    name,
    kind,
    logs = name,
    reloadSignal = "",
    probe,
    ports = [],
    directories = [],
    files = [],
    links = [],
  } = service;
  return [
    call("plan_service", name, kind, logs, reloadSignal, ...probe),
    ...ports.map((port) => call("plan_port", port)),
    ...directories.map(({ path, mode, owner, group }) => call("plan_directory", path, mode.toString(8), owner, group)),
    ...links.map(({ path, download, member, restarts }) =>
      call("plan_link", path, download, member, restarts.join(" ")),
    ),
    ...files.map(({ path, mode, owner, restarts }) =>
      call("plan_file", path, mode.toString(8), owner, restarts.join(" ")),
    ),
  ];
}

/** A generation, less its files' contents, as the calls that `host/core/plan.sh` defines. */
export function renderPlan(generation: HostPlan): string {
  return toLines([
    ...Object.entries(generation.settings).map((entry) => call("plan_setting", ...entry)),
    ...Object.entries(generation.fixed).map((entry) => call("plan_fixed", ...entry)),
    ...generation.modules.map((module) => call("plan_module", module)),
    ...generation.sysctls.map((entry) => call("plan_sysctl", ...entry)),
    ...generation.downloads.flatMap(downloadCalls),
    ...generation.images.map((image) => call("plan_image", image)),
    ...generation.cleanups.map((command) => call("plan_cleanup", ...command)),
    ...generation.services.flatMap(serviceCalls),
  ]);
}

/** What a verb that stages takes of it. `contents` has each file's text, by its path. */
export function stagedValues(plan: HostPlan, contents: Record<string, string>): Values {
  return { plan: renderPlan(plan), stagedContents: Object.entries(contents) };
}

export function versionsOf({ settings, fixed }: HostPlan): NodeVersions & { etcd?: string } {
  const controlPlane = settings.control_plane_version!;
  return fixed.role === Role.Worker
    ? { controlPlane, worker: settings.kubernetes_version }
    : { controlPlane, etcd: settings.etcd_version };
}
