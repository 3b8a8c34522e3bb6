// The resident memory of a Pulumi run, by the part that holds it.
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import type { Lab } from "../lab";

type Megabytes = Record<"engine" | "program" | "plugins", number>;

function total({ engine, program, plugins }: Megabytes): number {
  return engine + program + plugins;
}

function partOf(pid: string): keyof Megabytes {
  if (readFileSync(`/proc/${pid}/comm`, "utf8") === "pulumi\n") return "engine";
  return readFileSync(`/proc/${pid}/cmdline`, "utf8").includes("@pulumi/pulumi/cmd/run") ? "program" : "plugins";
}

/** Of every process on the mirror's network but the mirror. */
function megabytesBeside(mirror: string): Megabytes {
  const network = readlinkSync(`/proc/${mirror}/ns/net`);
  const sizes = { engine: 0, program: 0, plugins: 0 };
  for (const pid of readdirSync("/proc").filter((name) => /^\d/.test(name) && name !== mirror)) {
    try {
      if (readlinkSync(`/proc/${pid}/ns/net`) !== network) continue;
      sizes[partOf(pid)] += Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1] ?? 0) / 1024;
    } catch {
      // It has ended.
    }
  }
  return sizes;
}

/** The peak while `step` runs, and each part's share of it. */
export async function peakMemory(lab: Lab, step: () => Promise<unknown>): Promise<string> {
  const mirror = String(await lab.mirror.pid());
  let peak = megabytesBeside(mirror);
  const sampler = setInterval(() => {
    const now = megabytesBeside(mirror);
    if (total(now) > total(peak)) peak = now;
  }, 250);
  await step().finally(() => clearInterval(sampler));
  const shares = Object.entries(peak).map(([part, size]) => `${part} ${size.toFixed(0)}`);
  return `${total(peak).toFixed(0)} MB (${shares.join(", ")})`;
}
