// What starts the driver for one component, and shows its progress.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer, type Server } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import * as pulumi from "@pulumi/pulumi";
import { type Launch, LAUNCH_VARIABLE } from "../../protocol/launch";
import { isMocked } from "../engine/mocks";

const DRIVER = join(__dirname, "../../../dist/driver/main.js");

/** By launcher. A process that runs inline programs outlives each update. */
const listeners = new Map<string, Server>();

/** A command's error has all that it printed, so its own progress would bury the cause. */
async function listenForProgress(folder: string, password: string, subject: pulumi.Resource): Promise<number> {
  const server = createServer({ allowHalfOpen: true }, async (socket) => {
    let isKnown = false;
    for await (const line of createInterface(socket.on("error", () => {}))) {
      if (isKnown) await pulumi.log.info(line, subject, undefined, true);
      else if (!(isKnown = line === password)) break;
    }
    socket.destroy();
  });
  listeners.get(folder)?.close();
  listeners.set(folder, server);
  await once(server.unref().listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

async function writeLauncher(folder: string, subject: pulumi.Resource): Promise<void> {
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const password = randomUUID();
  const launch: Launch = {
    shared: join(folder, randomUUID()),
    port: await listenForProgress(folder, password, subject),
    password,
  };
  const lines = [
    `process.env.${LAUNCH_VARIABLE} = ${JSON.stringify(JSON.stringify(launch))};`,
    `require(${JSON.stringify(DRIVER)});`,
  ];
  writeFileSync(`${folder}.cjs`, `${lines.join("\n")}\n`, { mode: 0o600 });
}

/**
 * A path in the command would be a diff for every other checkout. So it names a launcher in Pulumi's home, which each
 * update writes anew. An inline program may not know the home that the engine was given, and writes to the usual one.
 */
export function launcherOf(clusterId: pulumi.Output<string>, subject: pulumi.Resource): pulumi.Output<string> {
  return clusterId.apply(async (id) => {
    const home = process.env.PULUMI_HOME || join(homedir(), ".pulumi");
    if (!pulumi.runtime.isDryRun() && !isMocked()) await writeLauncher(join(home, "kubestrap", id), subject);
    return `require([process.env.PULUMI_HOME, os.homedir() + '/.pulumi'].map(home => home + '/kubestrap/${id}.cjs').find(fs.existsSync))`;
  });
}
