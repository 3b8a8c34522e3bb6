// One run of the driver: what it tells people, and whether it goes on.

/** Beyond so many failures, the cause is hardly one host's own. */
const ENOUGH_FAILURES = 20;

export type Say = (line: string) => void;

export class Progress {
  private readonly failures: [name: string, reason: string][] = [];
  private readonly parent = process.ppid;
  private expected = 0;
  private done = 0;

  constructor(private readonly write: Say) {}

  expect(hosts: number): void {
    this.expected = hosts;
  }

  /** `work` gives the word for what it did. */
  async on(name: string, work: (say: Say) => Promise<string>): Promise<void> {
    const say: Say = (line) => this.write(`${name}: ${line.slice(0, 300)}`);
    const outcome = await work(say).catch((error: Error) => {
      this.failures.push([name, error.message]);
      return "failed";
    });
    this.done++;
    say(this.expected > 1 ? `${outcome} (${this.done} of ${this.expected})` : outcome);
  }

  /** A plugin that is killed leaves the driver running. */
  readonly isOrphaned = (): boolean => process.ppid !== this.parent;

  readonly mayGoOn = (): boolean => !this.isOrphaned() && this.failures.length < ENOUGH_FAILURES;

  readonly isFlawless = (): boolean => this.mayGoOn() && this.failures.length === 0;

  /** Throws, unless every host is done. */
  conclude(): void {
    const left = this.expected - this.done;
    if (left === 0 && this.failures.length === 0) return;
    const reasons = this.failures.sort().map(([name, reason]) => `${name} failed:\n${reason}`);
    throw new Error([...reasons, ...(left > 0 ? [`Not begun: ${left} of ${this.expected}.`] : [])].join("\n"));
  }
}
