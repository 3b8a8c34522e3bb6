import type { Place } from "../parser";
import { serviceState, UNITS } from "../paths";
import { overlaps } from "../schema/file-path";
import type { HostServiceInput } from "../schema/host-service";

export function checkServiceFiles({ name, files = {} }: HostServiceInput, root: Place): void {
  if (!name) return;
  const ours = [serviceState(name), `${UNITS}/${name}.service`, `${UNITS}/kubestrap-recover-${name}.service`];
  const paths = Object.keys(files);
  for (const [index, path] of paths.entries()) {
    const other = [...ours, ...paths.slice(0, index)].find((taken) => overlaps(path, taken));
    if (other) root.at("files", path).refuse(`collides with ${other}; use another path`);
  }
}
