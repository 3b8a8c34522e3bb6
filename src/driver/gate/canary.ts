// The first worker of a pool to change goes alone, and no two pools' go at once. Pools have a process each, so they
// meet in files whose names the launcher gives them.
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { currentLaunch } from "../../protocol/launch";

export interface Turn {
  isCanary: boolean;
  /** A node that could start no pod before has shown little, so the next is a canary too. */
  end(hasPassed: boolean, wasTelling?: boolean): void;
}

/** A pool whose nodes are all unwell must not be repaired one by one. */
const MOST_CANARIES = 3;

const HALTED = "It was left as it is, as the change failed on another node.";

function isHeld(lock: string): boolean {
  try {
    // One that is still empty has only just been made.
    return process.kill(Number(readFileSync(lock, "utf8")) || process.pid, 0);
  } catch {
    return false;
  }
}

async function take(lock: string): Promise<void> {
  for (;;) {
    try {
      return writeFileSync(lock, String(process.pid), { flag: "wx" });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    }
    await sleep(200);
    if (existsSync(lock) && !isHeld(lock)) rmSync(lock, { force: true });
  }
}

export class Turns {
  private canary?: Promise<void>;
  private canariesLeft = MOST_CANARIES;
  private hasFailed = false;

  constructor(private readonly run = currentLaunch()?.shared) {}

  /** Whether a change has failed in any pool. */
  get isHalted(): boolean {
    return this.hasFailed || (this.run !== undefined && existsSync(`${this.run}.failed`));
  }

  /** Throws, if the node may not change. One that `isAlone` goes as a canary does, and is watched no longer for that. */
  async next(isAlone = false): Promise<Turn> {
    while (this.canary) await this.canary;
    const isCanary = this.canariesLeft > 0;
    const goesAlone = isCanary || isAlone;
    let release = (): void => {};
    if (goesAlone) this.canary = new Promise((resolve) => (release = resolve));
    if (goesAlone && this.run) await take(`${this.run}.canary`);
    const end: Turn["end"] = (hasPassed, wasTelling = true) => {
      this.hasFailed ||= !hasPassed;
      if (this.run && !hasPassed) writeFileSync(`${this.run}.failed`, "");
      if (!goesAlone) return;
      if (this.run) rmSync(`${this.run}.canary`, { force: true });
      this.canariesLeft = wasTelling ? 0 : this.canariesLeft - 1;
      this.canary = undefined;
      release();
    };
    if (!this.isHalted) return { isCanary, end };
    end(false);
    throw new Error(HALTED);
  }
}
