import { findOnPath, run } from "../shell";
import { cached } from "./cache";

/** A prefix that holds the given conda-forge packages. */
export function condaPrefix(name: string, packages: string[]): Promise<string> {
  return cached(name, packages, async (prefix) => {
    if (!(await findOnPath("micromamba"))) {
      throw new Error(`${name} comes from conda-forge. Install micromamba, put it on PATH and run this again.`);
    }
    await run(["rmdir", prefix]);
    await run(["micromamba", "create", "-qy", "-p", prefix, "--override-channels", "-c", "conda-forge", ...packages]);
  });
}
