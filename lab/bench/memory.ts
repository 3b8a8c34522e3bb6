// The resident memory of a Pulumi run, by the part that holds it.
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import type { Daemon } from "../daemon";
import type { Lab } from "../lab";

type Megabytes = Record<"engine" | "program" | "plugins" | "driver", number>;

function total(sizes: Megabytes): number {
  return Object.values(sizes).reduce((sum, size) => sum + size);
}

function partOf(pid: string): keyof Megabytes {
  if (readFileSync(`/proc/${pid}/comm`, "utf8") === "pulumi\n") return "engine";
  const command = readFileSync(`/proc/${pid}/cmdline`, "utf8");
  return command.includes("@pulumi/pulumi/cmd/run")
    ? "program"
    : command.startsWith("node\0-e\0")
      ? "driver"
      : "plugins";
}

/** Of every process on the network of these, but for them and their children. */
function megabytesBeside(others: string[]): Megabytes {
  const network = readlinkSync(`/proc/${others[0]}/ns/net`);
  const sizes = { engine: 0, program: 0, plugins: 0, driver: 0 };
  for (const pid of readdirSync("/proc").filter((name) => /^\d/.test(name) && !others.includes(name))) {
    try {
      if (readlinkSync(`/proc/${pid}/ns/net`) !== network) continue;
      const status = readFileSync(`/proc/${pid}/status`, "utf8");
      if (others.includes(/PPid:\s*(\d+)/.exec(status)![1]!)) continue;
      sizes[partOf(pid)] += Number(/VmRSS:\s*(\d+)/.exec(status)?.[1] ?? 0) / 1024;
    } catch {
      // It has ended.
    }
  }
  return sizes;
}

/** The peak while `step` runs, and each part's share of it. */
export async function peakMemory(lab: Lab, leftOut: Daemon[], step: () => Promise<unknown>): Promise<string> {
  const others = (await Promise.all([lab.mirror, ...leftOut].map((daemon) => daemon.pid()))).map(String);
  let peak = megabytesBeside(others);
  const sampler = setInterval(() => {
    const now = megabytesBeside(others);
    if (total(now) > total(peak)) peak = now;
  }, 250);
  await step().finally(() => clearInterval(sampler));
  const shares = Object.entries(peak).map(([part, size]) => `${part} ${size.toFixed(0)}`);
  return `${total(peak).toFixed(0)} MB (${shares.join(", ")})`;
}
