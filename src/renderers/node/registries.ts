// containerd reads these at each pull, so a change restarts nothing.
import { REGISTRIES, REGISTRY_CA } from "../../spec/host-paths";
import { EVERY_REGISTRY, type RegistrySpec } from "../../spec/parse/containerd";
import { sortedEntries, toToml } from "../format/serialize";
import { confidential, file, type File } from "../service";

type Registries = Record<string, RegistrySpec>;

const capabilities = ["pull", "resolve"];

/** containerd sends the header to a registry's token service too. The CA's path is relative, so a staged copy works. */
function access(name: string, { ca, username, password }: RegistrySpec = {}): object {
  const header = password && { Authorization: `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}` };
  return { capabilities, ca: ca && `../${name}/${REGISTRY_CA}`, header };
}

/** Each host to try before the server, as a table of its own: containerd goes by their order in the file. */
function mirrorTable(url: string, registries: Registries): string {
  const { host, pathname } = new URL(url);
  const settings = {
    ...access(host, registries[host]),
    skip_verify: registries[host]?.insecure || undefined,
    override_path: /^\/v2(\/|$)/.test(pathname) || undefined,
  };
  return toToml({ host: { [url]: settings } });
}

function hostsFile(name: string, registries: Registries): File {
  // A file of its own would otherwise hide the mirrors of all.
  const shared = registries[EVERY_REGISTRY]?.mirrors?.filter((url) => new URL(url).host !== name) ?? [];
  const { mirrors = shared, insecure } = registries[name]!;
  const own = access(name, registries[name]);
  // With no `server`, containerd knows the registry's own, which for docker.io is not its name.
  const server = toToml({ server: insecure ? `http://${name}` : undefined, ...own });
  const tables = mirrors.map((url) => mirrorTable(url, registries));
  if (insecure) tables.push(toToml({ host: { [`https://${name}`]: { ...own, skip_verify: true } } }));
  const text = `${[server, ...new Set(tables)].map((part) => part.trim()).join("\n\n")}\n`;
  const hasLogin = [name, ...mirrors.map((url) => new URL(url).host)].some((host) => registries[host]?.password);
  return file(`${REGISTRIES}/${name}/hosts.toml`, hasLogin ? confidential(text) : text);
}

export function registryFiles(registries: Registries = {}): File[] {
  // An empty list is the way out of the mirrors of all.
  const hasMirrors = (mirrors?: string[]): boolean =>
    Boolean(mirrors?.length || (mirrors && registries[EVERY_REGISTRY]));
  return sortedEntries(registries).flatMap(([name, { mirrors, ca, password, insecure }]) => [
    ...(hasMirrors(mirrors) || ca || password || insecure ? [hostsFile(name, registries)] : []),
    ...(ca ? [file(`${REGISTRIES}/${name}/${REGISTRY_CA}`, ca)] : []),
  ]);
}
