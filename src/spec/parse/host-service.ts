import type { WithSecrets } from "../secrets/paths";
import { line, list, map, matching, object, type Parsed, plain, refine, required, text, trimmed } from "./combinators";
import { fileText } from "./documents";
import { filePath } from "./file-path";
import { fileFields, tool } from "./host";
import { absolutePath, fileName } from "./process";
import { timeoutSeconds } from "./rollout";
import { LACKS_HOST, nodeSshSchema } from "./ssh";

const name = refine(
  matching(
    /^\w[\w.-]{0,63}$/,
    "a unit's name, of up to 64 letters, digits and ._-",
    refine(trimmed, (value) => value.replace(/\.service$/, "")),
  ),
  (value, place) =>
    /^(containerd|etcd|kubelet|extras|kubestrap.*)$/.test(value)
      ? place.refuse("is one of kubestrap's own; use another")
      : value,
);

const unit = refine(fileText, (typed, place) => {
  const value = `${typed.trim().replace(/\r\n?/g, "\n")}\n`;
  if (!/^[ \t]*\[Service\][ \t]*$/m.test(value))
    return place.refuse("has no [Service] section; give the unit's text, and not its name or path");
  return /^[ \t]*Type[ \t]*=[ \t]*oneshot[ \t]*$/m.test(value)
    ? place.refuse("is a oneshot, whose health cannot be watched; keep a process running")
    : value;
});

const probe = refine(
  object({
    url: matching(/^https?:\/\/[^\s/@]+(\/\S*)?$/, "an http or https URL with no credentials"),
    command: list(line),
  }),
  (value, place) =>
    place.isSettled() && Boolean(value.url) === Boolean(value.command?.length)
      ? place.refuse("needs either url or command; give one")
      : value,
);

const ssh = refine(nodeSshSchema, (value, place) => {
  if (!value.host && place.at("host").isSettled()) place.at("host").refuse(LACKS_HOST);
  const bastion = place.at("bastion", "host");
  if (value.bastion && !value.bastion.host && bastion.isSettled()) bastion.refuse(LACKS_HOST);
  return value;
});

export const hostServiceSchema = object({
  ssh: required(ssh, "give at least its host"),
  name: plain(name),
  unit: required(unit, "give the text of a systemd service"),
  files: map(filePath, object(fileFields)),
  binaries: map(fileName, tool),
  binDir: absolutePath,
  probe,
  timeoutSeconds,
  repair: text,
});

export type HostServiceInput = Parsed<typeof hostServiceSchema> & WithSecrets;
