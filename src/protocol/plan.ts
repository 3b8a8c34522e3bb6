import { toLines } from "../renderers/format/serialize";
import { call } from "../renderers/format/shell";
import type { Generation } from "../renderers/generation";
import type { Service } from "../renderers/service";
import type { Download } from "../spec/resolve/artifacts";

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
export function renderPlan(generation: Generation): string {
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
