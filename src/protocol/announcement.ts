// The line in a preview that says what will be interrupted. People read it, and so does `kubestrap plan`.

export interface Announcement {
  drains: boolean;
  restarts: string[];
  reloads: string[];
}

/** Takes the place of the services' names while a node's settings are unknown. */
export const ANY_SERVICE = "any service";

const DRAIN = "Will drain the node";

/** Empty if nothing will. */
export function announce({ drains, restarts, reloads }: Announcement): string {
  const sentence = (verb: string, names: string[]): string[] =>
    names.length > 0 ? [`Will ${verb}: ${names.join(", ")}`] : [];
  return [...(drains ? [DRAIN] : []), ...sentence("restart", restarts), ...sentence("reload", reloads)].join("; ");
}

export function readAnnouncement(message: string): Announcement {
  const namesAfter = (verb: string): string[] =>
    new RegExp(`(?:^|; )Will ${verb}: ([^;\\n]+)`).exec(message)?.[1]!.split(", ") ?? [];
  return { drains: message.startsWith(DRAIN), restarts: namesAfter("restart"), reloads: namesAfter("reload") };
}

/** For workers that are dialled, and whose services go on. */
export const [JOINS, NO_RESTART] = ["Will join", "Will restart nothing"];

/** A pool has one line for all its workers that take a change alike. */
export function forNodes(names: string[], message: string): string {
  return `${names.join(", ")}: ${message}`;
}

export function readForNodes(line: string): [names: string[], message: string] {
  const [, names, message = ""] = /^([^:]+): (Will .*)/.exec(line) ?? [];
  return [names?.split(", ") ?? [], message];
}
