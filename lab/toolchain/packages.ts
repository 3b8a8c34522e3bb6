import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { run } from "../shell";
import { cached } from "./cache";
import { hostImage } from "./debian";

/** A directory with the `.deb` files that a bare host lacks for these packages. */
export async function debianPackages(names: string[], suite?: string): Promise<string> {
  const root = join(await hostImage(suite), "root");
  const directory = await cached("packages", [root, names], async (cache) => {
    await mkdir(join(cache, "lists"));
    const options = {
      "APT::Install-Recommends": "false",
      "APT::Sandbox::User": "root",
      "Debug::NoLocking": "true",
      "Dir::Cache": cache,
      "Dir::Etc::SourceList": join(root, "etc/apt/sources.list"),
      "Dir::Etc::SourceParts": "-",
      "Dir::State::Lists": join(cache, "lists"),
      "Dir::State::Status": join(root, "var/lib/dpkg/status"),
    };
    const apt = ["apt-get", "-qqy", ...Object.entries(options).map((entry) => `-o${entry.join("=")}`)];
    await run([...apt, "update"]);
    await run([...apt, "install", "--download-only", ...names]);
  });
  return join(directory, "archives");
}
