// What the launcher tells the driver of the `up` that it runs in.

export interface Launch {
  /** How the names of the files begin that this run's commands share. */
  shared: string;
  /** Progress goes to this port of the loopback, after a line with the password. */
  port: number;
  password: string;
}

export const LAUNCH_VARIABLE = "KUBESTRAP_LAUNCH";

/** Nothing, for a driver that was started by hand. */
export function currentLaunch(): Launch | undefined {
  return JSON.parse(process.env[LAUNCH_VARIABLE] ?? "null") ?? undefined;
}
