import { homedir } from "node:os";
import { join, resolve } from "node:path";

export const CHECKOUT = resolve(__dirname, "..");

/** Everything that the lab builds or runs lives here, outside the checkout. */
export const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "kubestrap");

export const ARCHITECTURE = process.arch === "arm64" ? "arm64" : "amd64";
