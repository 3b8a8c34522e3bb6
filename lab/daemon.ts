import { spawn } from "node:child_process";
import { once } from "node:events";
import { open, readFile, rm, writeFile } from "node:fs/promises";
import { CHECKOUT } from "./paths";
import { eventually } from "./shell";

/** A live process's start time, which tells it from a later process with the same id. */
async function startTime(pid: number): Promise<string | undefined> {
  const stat = await readFile(`/proc/${pid}/stat`, "utf8").catch(() => "");
  const [state, ...fields] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return state === "Z" ? undefined : fields[18];
}

/** A process that outlives the command that started it. Its log and id are kept in `<base>.log` and `<base>.pid`. */
export class Daemon {
  constructor(private readonly base: string) {}

  async start([file = "", ...args]: string[]): Promise<void> {
    const log = await open(`${this.base}.log`, "a");
    const child = spawn(file, args, { cwd: CHECKOUT, detached: true, stdio: ["ignore", log.fd, log.fd] });
    await once(child, "spawn");
    child.unref();
    await writeFile(`${this.base}.pid`, `${child.pid} ${await startTime(Number(child.pid))}`);
    await log.close();
  }

  log(): Promise<string> {
    return readFile(`${this.base}.log`, "utf8");
  }

  async pid(): Promise<number | undefined> {
    const [pid, started] = (await readFile(`${this.base}.pid`, "utf8").catch(() => "")).split(" ");
    return started && started === (await startTime(Number(pid))) ? Number(pid) : undefined;
  }

  async kill(): Promise<void> {
    const pid = await this.pid();
    if (pid) process.kill(pid, "SIGKILL");
    await eventually(`process ${pid} to end`, 30, async () => {
      if (await this.pid()) throw new Error("it still runs");
    });
    await rm(`${this.base}.pid`, { force: true });
  }
}
