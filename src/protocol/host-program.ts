// Joins the scripts in `host`. State holds two copies of a host's program, so each gets only the parts that it runs.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { assign } from "../renderers/format/shell";

const HOST = join(__dirname, "../../host");

/** Without comments and indentation. Git on Windows may have added CRs. */
export function script(path: string): string {
  const lines = readFileSync(join(HOST, path), "utf8").split("\n");
  return lines
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith("#"))
    .join("\n");
}

function scriptsIn(...folders: string[]): string[] {
  return folders.flatMap((folder) => {
    const names = readdirSync(join(HOST, folder)).filter((name) => name.endsWith(".sh"));
    return names.sort().map((name) => script(`${folder}/${name}`));
  });
}

const COMMON = [script("contract.sh"), ...scriptsIn("core", "node", "verbs/node")];
const CONTROL_PLANE = scriptsIn("etcd", "cluster", "verbs/control-plane");

export const SHIM = script("shim.sh");
export const ENTRY = script("entry.sh");

function programWith(...parts: string[]): string {
  return [assign("shim", SHIM), ...COMMON, ...parts, script("main.sh"), ""].join("\n");
}

export const PROGRAMS = {
  worker: programWith(assign("entry_script", ENTRY)),
  controlPlane: programWith(...CONTROL_PLANE, ...scriptsIn("rehearsal")),
  selfJoiningWorker: programWith(
    ...["optional/enlist", "optional/attend", "driver/from-pod"].map((name) => script(`verbs/${name}.sh`)),
  ),
  hostService: programWith(script("verbs/optional/unit.sh")),
  /** For all but the verbs that stage, join and roll. A host's own program may be of another release. */
  driver: programWith(...CONTROL_PLANE, ...scriptsIn("verbs/driver")),
  /** The `kubestrap` command brings its own, to any host. */
  report: programWith(...CONTROL_PLANE, script("verbs/optional/report.sh"), script("verbs/optional/bundle.sh")),
};
