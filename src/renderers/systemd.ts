import { file, type File } from "./file";
import { UNITS } from "./paths";
import { type FlagValues, toFlags, toLines } from "./serialize";

type Section = Record<string, string | number | string[]>;

/** For a service that must come back whatever happens. */
export const ALWAYS_RESTART = { Unit: { StartLimitIntervalSec: 0 }, Service: { Restart: "always", RestartSec: 2 } };

/** Holds only our own text. Whatever users give goes in an environment file. */
export function unitFile(name: string, sections: { Unit: Section; Service: Section }, restarts = [name]): File {
  const lines = Object.entries({ ...sections, Install: { WantedBy: "multi-user.target" } }).flatMap(
    ([title, section]) => [
      "",
      `[${title}]`,
      ...Object.entries(section).flatMap(([key, values]) => [values].flat().map((value) => `${key}=${value}`)),
    ],
  );
  return file(`${UNITS}/${name}.service`, toLines(lines.slice(1)), { restarts });
}

/**
 * An environment file whose variable, written `$NAME` in `ExecStart`, becomes exactly these flags, one a line.
 * systemd unquotes twice: when it reads the file, and when it splits the value into words.
 */
export function flagsFile(variable: string, flags: FlagValues): string {
  const words = toFlags(flags).map((flag) =>
    /^[\w@%+=:,./-]+$/.test(flag) ? flag : `'${flag.replace(/['\\]/g, "\\$&")}'`,
  );
  return toLines([`${variable}="`, ...words.map((word) => word.replace(/["\\`$]/g, "\\$&")), '"']);
}
