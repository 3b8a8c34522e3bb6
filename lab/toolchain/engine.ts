import { existsSync } from "node:fs";
import { link, mkdir, readFile, realpath, symlink, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { ARCHITECTURE, CHECKOUT } from "../paths";
import { attempt, findOnPath, run } from "../shell";
import { cached } from "./cache";
import { pulumi, terraformTls, VERSIONS } from "./programs";

const LANGUAGE_HOST = "pulumi-language-nodejs";

/** Runs a download into the cache. A failure is remembered too, so that an offline machine asks only once. */
function tryDownload(name: string, version: string, command: (directory: string) => string[]): Promise<string> {
  return cached(`download-${name}`, version, (directory) => attempt(["timeout", "300", ...command(directory)]));
}

async function installedCli(): Promise<string | undefined> {
  const cli = await findOnPath("pulumi");
  const version = cli && (await run([cli, "version"], { env: { PULUMI_SKIP_UPDATE_CHECK: "true" } }));
  const newEnough = version && version.replace(/^v/, "").localeCompare(VERSIONS.pulumi, "en", { numeric: true }) >= 0;
  return newEnough ? realpath(cli) : undefined;
}

async function realLanguageHost(cli: string): Promise<string | undefined> {
  const bundled = join(dirname(cli), LANGUAGE_HOST);
  if (existsSync(bundled)) return bundled;
  const archive = `pulumi-v${VERSIONS.pulumi}-linux-${ARCHITECTURE === "amd64" ? "x64" : "arm64"}.tar.gz`;
  const url = `https://github.com/pulumi/pulumi/releases/download/v${VERSIONS.pulumi}/${archive}`;
  const unpack = 'curl -fsSL "$1" | tar -xzC "$0" --strip-components=1 || rm -f "$0"/*';
  const directory = await tryDownload(LANGUAGE_HOST, VERSIONS.pulumi, (target) => ["sh", "-c", unpack, target, url]);
  return [join(directory, LANGUAGE_HOST)].find(existsSync);
}

async function realPlugin(cli: string, name: string, version: string): Promise<string | undefined> {
  const within = (home: string): string | undefined =>
    [join(home, `plugins/resource-${name}-v${version}`)].find((path) =>
      existsSync(join(path, `pulumi-resource-${name}`)),
    );
  const install = (home: string): string[] => [
    "env",
    `PULUMI_HOME=${home}`,
    cli,
    "plugin",
    "install",
    "resource",
    name,
    version,
  ];
  return (
    within(process.env.PULUMI_HOME ?? join(process.env.HOME ?? "/root", ".pulumi")) ??
    within(await tryDownload(`pulumi-resource-${name}`, version, install))
  );
}

async function writeStandIn(directory: string, name: string, environment: Record<string, string> = {}): Promise<void> {
  const source = `Object.assign(process.env, ${JSON.stringify(environment)});
require(${JSON.stringify(join(CHECKOUT, "build", `${name}.js`))});\n`;
  await mkdir(directory, { recursive: true });
  await writeFile(join(directory, name), `#!${process.execPath}\n${source}`, { mode: 0o755 });
}

async function terraformTlsBinary(): Promise<string> {
  const version = VERSIONS.terraformTls;
  const path = `plugins/registry.terraform.io/hashicorp/tls/${version}/linux_${ARCHITECTURE}/terraform-provider-tls_v${version}`;
  return join(await terraformTls(), path);
}

/** Puts `pulumi` and its language host in `bin`, and its plugins in `home`. Returns the names of any stand-ins. */
export async function installEngine(bin: string, home: string): Promise<string[]> {
  const standIns: string[] = [];
  const installed = await installedCli();
  const cli = installed ?? join(await pulumi(), "pulumi");
  // Pulumi looks for its language host beside its own real path.
  await (installed ? symlink : link)(cli, join(bin, "pulumi"));
  const languageHost = await realLanguageHost(cli);
  if (languageHost) {
    await symlink(languageHost, join(bin, LANGUAGE_HOST));
  } else {
    await writeStandIn(bin, LANGUAGE_HOST);
    standIns.push("Node language host");
  }

  await mkdir(join(home, "plugins"), { recursive: true });
  for (const name of ["command", "tls"]) {
    const { version } = JSON.parse(await readFile(require.resolve(`@pulumi/${name}/package.json`), "utf8"));
    const target = join(home, `plugins/resource-${name}-v${version}`);
    const real = await realPlugin(cli, name, version);
    if (real) {
      await run(["cp", "-r", real, target]);
    } else {
      const environment = {
        PLUGIN_VERSION: version,
        ...(name === "tls" && { TERRAFORM_TLS: await terraformTlsBinary() }),
      };
      await writeStandIn(target, `pulumi-resource-${name}`, environment);
      standIns.push(`${name} plugin`);
    }
  }
  return standIns;
}
