// Says which tools are being made, and how far along each is.

interface Task {
  name: string;
  status?: string;
}

const pending = new Set<Task>();
let begun = 0;
let heartbeat: NodeJS.Timeout | undefined;

function say(text: string): void {
  const seconds = Math.round(process.uptime());
  const clock = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  console.error(`[${clock}, ${begun - pending.size} of ${begun} tools] ${text}`);
}

function sayPending(): void {
  say([...pending].map(({ name, status }) => (status ? `${name} (${status})` : name)).join(", "));
}

export async function withProgress(
  name: string,
  work: (report: (status: string) => void) => Promise<void>,
): Promise<void> {
  const task: Task = { name };
  pending.add(task);
  if (begun++ === 0) console.error("Making the lab's tools, which are kept for later runs");
  heartbeat ??= setInterval(sayPending, 15_000);
  try {
    await work((status) => (task.status = status));
  } finally {
    pending.delete(task);
    if (pending.size === 0) heartbeat = void clearInterval(heartbeat);
  }
  say(`${name} is ready`);
}
