// The line in a preview that says what will restart. People read it, and so does `kubestrap plan`.

export interface Announcement {
  restarts: string[];
  reloads: string[];
}

/** Takes the place of the services' names while a node's settings are unknown. */
export const ANY_SERVICE = "any service";

/** Empty if nothing will. */
export function announce({ restarts, reloads }: Announcement): string {
  const sentence = (verb: string, names: string[]): string[] =>
    names.length > 0 ? [`Will ${verb}: ${names.join(", ")}`] : [];
  return [...sentence("restart", restarts), ...sentence("reload", reloads)].join("; ");
}

export function readAnnouncement(message: string): Announcement {
  const namesAfter = (verb: string): string[] =>
    new RegExp(`(?:^|; )Will ${verb}: ([^;\\n]+)`).exec(message)?.[1]!.split(", ") ?? [];
  return { restarts: namesAfter("restart"), reloads: namesAfter("reload") };
}
