import * as paths from "../../spec/host-paths";
import type { BackupSpec } from "../../spec/parse/backup";
import { ANYTHING, changing, type Feeds } from "../feeds";
import { environmentFile, unitText } from "../format/systemd";
import { confidential, directory, file, type File, type Service } from "../service";

export const BACKUP_FEEDS: Feeds = {
  "etcd backup enabled": ANYTHING,
  "etcd backup schedule": changing(paths.BACKUP_TIMER),
  "etcd backup keep|directory": changing(paths.BACKUP_SETTINGS),
  "etcd backup env": changing(paths.UPLOAD_ENVIRONMENT),
  "etcd backup uploadScript": () => ({ changes: [], makes: paths.UPLOAD_SCRIPT }),
};

/** Empty if backups are off. */
export function scheduleOf({ enabled = true, schedule = "00/6:00" }: BackupSpec = {}): string {
  return enabled ? schedule : "";
}

function filesFor(backup: BackupSpec): File[] {
  const { keep = 8, directory = paths.BACKUPS, uploadScript, env = {} } = backup;
  const service = {
    Unit: { Description: "Save a snapshot of etcd", After: "etcd.service" },
    Service: {
      Type: "oneshot",
      // Sets HOME, where upload tools look for their settings.
      User: "root",
      EnvironmentFile: paths.BACKUP_SETTINGS,
      ExecStart: `/bin/bash ${paths.STATE}/program backup`,
      // An upload that hangs would stop all later backups.
      TimeoutStartSec: "1h",
      Nice: 10,
    },
  };
  const timer = {
    Unit: { Description: "Save snapshots of etcd" },
    Timer: { OnCalendar: scheduleOf(backup), AccuracySec: "1s", Persistent: "yes" },
  };
  return [
    file(paths.BACKUP_SERVICE, unitText(service)),
    file(paths.BACKUP_TIMER, unitText(timer)),
    // Unlike `systemctl enable`, a file comes and goes with its generation.
    file(paths.BACKUP_AT_BOOT, unitText({ Unit: { Wants: `${paths.BACKUP_UNIT}.timer` } })),
    file(paths.BACKUP_SETTINGS, environmentFile({ BACKUP_DIRECTORY: directory, BACKUP_KEEP: String(keep) })),
    file(paths.UPLOAD_ENVIRONMENT, confidential(environmentFile(env))),
    ...(uploadScript ? [file(paths.UPLOAD_SCRIPT, uploadScript, { mode: 0o700 })] : []),
  ];
}

/** It has no probe, as a failed upload must not hold up a change. `kubestrap status` tells of one. */
export function etcdBackup(backup: BackupSpec = {}): Service {
  return {
    name: "etcd-backup",
    kind: "check",
    probe: ["nothing"],
    directories: [directory(paths.BACKUP_FILES, 0o700)],
    files: scheduleOf(backup) ? filesFor(backup) : [],
  };
}
