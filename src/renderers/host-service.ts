// A user's own service, as a generation that the host program rolls out like a node's.
import { serviceBin, serviceState, UNITS } from "../spec/host-paths";
import type { HostServiceInput } from "../spec/parse/host-service";
import { isMarked } from "../spec/secrets/paths";
import { ANYTHING, changing, type Feeds, makingEach } from "./feeds";
import { sortedEntries } from "./format/serialize";
import { unitFile } from "./format/systemd";
import type { Generation } from "./generation";
import { toolDownloads, toolLinks } from "./node/extras";
import { file, type File } from "./service";

function unitPath(name: string): string {
  return `${UNITS}/${name}.service`;
}

export function hostServiceFeeds(name: string): Feeds {
  return {
    "name|binaries|secrets": ANYTHING,
    unit: changing(unitPath(name)),
    files: makingEach((path) => path),
    "binDir|probe": changing(),
  };
}

function recoveryUnit(name: string): File {
  const state = serviceState(name);
  const unit = {
    Unit: {
      Description: `Finish or undo a change of ${name}'s files that was cut short`,
      Before: `${name}.service`,
      RequiresMountsFor: state,
      ConditionPathExistsGlob: `${state}/journal*`,
    },
    Service: {
      Type: "oneshot",
      Environment: `KUBESTRAP_STATE=${state}`,
      ExecStart: `/bin/bash ${state}/program recover`,
    },
  };
  return unitFile(`kubestrap-recover-${name}`, unit, []);
}

function probeOf(input: HostServiceInput): string[] {
  const { url, command } = input.probe ?? {};
  if (url) return isMarked(input, "probe", "url") ? ["secret_url", url] : ["http", "--globoff", url];
  return command ? ["command", ...command] : ["nothing"];
}

export function renderHostService(input: HostServiceInput): Generation {
  const { name = "", unit, files = {}, binaries } = input;
  const restarts = [name];
  return {
    services: [
      {
        name: "extras",
        kind: "check",
        probe: ["nothing"],
        files: sortedEntries(files).map(([path, { content, ...options }]) =>
          file(path, content!, { ...options, restarts }),
        ),
        links: toolLinks(serviceBin(name), restarts, binaries),
      },
      {
        name,
        kind: "unit",
        probe: probeOf(input),
        files: [recoveryUnit(name), file(unitPath(name), unit!, { restarts })],
      },
    ],
    downloads: toolDownloads(binaries),
    images: [],
    modules: [],
    sysctls: [],
    fixed: {},
    cleanups: [],
  };
}
