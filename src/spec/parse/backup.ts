import { BACKUPS, ETCD_DATA, KUBELET_DATA, KUBERNETES, STATE } from "../host-paths";
import { boolean, integer, matching, object, type Parsed, refine } from "./combinators";
import { absolutePath, environment } from "./process";
import { script } from "./script";

const EMPTIED = [ETCD_DATA, KUBELET_DATA, KUBERNETES, STATE, "/dev", "/proc", "/run", "/sys", "/tmp"];

// It goes in a unit file. Only the host's systemd knows the rest of the grammar, and preflight asks it.
const schedule = refine(
  matching(/^[\w*][\w*,.:~/+ -]{0,199}$/, "a systemd calendar event, such as hourly or 02:30"),
  (value, place) =>
    /^([\d*,/-]+ +){4}\S+$/.test(value)
      ? place.refuse("is in cron's form; give a systemd calendar event, such as hourly or 02:30")
      : value,
);

const directory = refine(absolutePath, (path, place) =>
  path !== BACKUPS && EMPTIED.some((parent) => `${path}/`.startsWith(`${parent}/`))
    ? place.refuse("is in a directory that kubestrap or the system empties; use one such as /var/backups/etcd")
    : path,
);

export const backupSchema = object({
  enabled: boolean,
  schedule,
  keep: integer(1, 1000),
  directory,
  uploadScript: script,
  env: environment(),
});

export type BackupSpec = Parsed<typeof backupSchema>;
