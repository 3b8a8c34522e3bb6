import { UNITS } from "../../spec/host-paths";
import { file, type File } from "../service";
import { sortedEntries, toLines } from "./serialize";

type Section = Record<string, string | number | string[]>;

/** For a service that must come back whatever happens. */
export const ALWAYS_RESTART = { Unit: { StartLimitIntervalSec: 0 }, Service: { Restart: "always", RestartSec: 2 } };

/** Escapes nothing. Users' free text goes in an environment file. */
export function unitText(sections: Record<string, Section>): string {
  const lines = Object.entries(sections).flatMap(([title, section]) => [
    "",
    `[${title}]`,
    ...Object.entries(section).flatMap(([key, values]) => [values].flat().map((value) => `${key}=${value}`)),
  ]);
  return toLines(lines.slice(1));
}

export function unitFile(name: string, sections: { Unit: Section; Service: Section }, restarts = [name]): File {
  const text = unitText({ ...sections, Install: { WantedBy: "multi-user.target" } });
  return file(`${UNITS}/${name}.service`, text, { restarts });
}

function assignment(variable: string, value: string): string {
  return `${variable}="${value.replace(/["\\`$]/g, "\\$&")}"`;
}

export function environmentFile(variables: Record<string, string>): string {
  return toLines(sortedEntries(variables).map((entry) => assignment(...entry)));
}

/**
 * An environment file whose variable, written `$NAME` in `ExecStart`, becomes exactly these words, one a line.
 * systemd unquotes twice: when it reads the file, and when it splits the value into words.
 */
export function wordsFile(variable: string, words: string[]): string {
  const quoted = words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replace(/['\\]/g, "\\$&")}'`));
  return toLines([assignment(variable, toLines(["", ...quoted]))]);
}
