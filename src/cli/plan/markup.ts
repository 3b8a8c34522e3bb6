// All text from the program or the cluster stands in code spans and fences, where it is inert.

const MAX_NAMES = 20;
const MAX_LINES = 80;
const MAX_LINE_LENGTH = 300;

function shortened(line: string): string {
  return line.length > MAX_LINE_LENGTH ? `${line.slice(0, MAX_LINE_LENGTH)}…` : line;
}

/** More backticks than the text has in a row, so that it cannot close them. */
function backticksAround(text: string, least: number): string {
  return "`".repeat(Math.max(least, ...(text.match(/`+/g) ?? []).map((run) => run.length + 1)));
}

export function code(text: string): string {
  const line = shortened(text.replace(/\p{Cc}/gu, " ")) || " ";
  const ticks = backticksAround(line, 1);
  return ticks.length > 1 ? `${ticks} ${line} ${ticks}` : `${ticks}${line}${ticks}`;
}

export function block(language: string, lines: string[]): string {
  const rest = lines.length > MAX_LINES ? [`… and ${lines.length - MAX_LINES} more lines`] : [];
  const text = [...lines.slice(0, MAX_LINES).map(shortened), ...rest].join("\n");
  const fence = backticksAround(text, 3);
  return `${fence}${language}\n${text}\n${fence}`;
}

export function listed(names: string[], separator = ", "): string {
  const rest = names.length > MAX_NAMES ? ` and ${names.length - MAX_NAMES} more` : "";
  return names.slice(0, MAX_NAMES).map(code).join(separator) + rest;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
