import { serviceState, UNITS } from "../host-paths";
import type { Place } from "../parse/combinators";
import { overlaps } from "../parse/file-path";
import type { HostServiceInput } from "../parse/host-service";

export function checkServiceFiles({ name, files = {} }: HostServiceInput, root: Place): void {
  if (!name) return;
  const ours = [serviceState(name), `${UNITS}/${name}.service`, `${UNITS}/kubestrap-recover-${name}.service`];
  const paths = Object.keys(files);
  for (const [index, path] of paths.entries()) {
    const other = [...ours, ...paths.slice(0, index)].find((taken) => overlaps(path, taken));
    if (other) root.at("files", path).refuse(`collides with ${other}; use another path`);
  }
}
