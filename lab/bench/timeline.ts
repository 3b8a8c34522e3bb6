import { readFile } from "node:fs/promises";

interface EngineEvent {
  timestamp: number;
  resourcePreEvent?: { metadata: { urn: string; op: string } };
  resOutputsEvent?: { metadata: { urn: string; op: string } };
}

/** When each command that ran started and ended, in the whole seconds that Pulumi's event log has. */
export async function timeline(eventLog: string): Promise<string[]> {
  const lines = (await readFile(eventLog, "utf8")).trim().split("\n");
  const events: EngineEvent[] = lines.map((line) => JSON.parse(line));
  const spans = new Map<string, number[]>();
  for (const { timestamp, resourcePreEvent, resOutputsEvent } of events) {
    const { urn = "", op } = (resourcePreEvent ?? resOutputsEvent)?.metadata ?? {};
    const [, name] = urn.split(/command:\w+:Command::/);
    if (name && op !== "same") spans.set(name, [...(spans.get(name) ?? []), timestamp - events[0]!.timestamp]);
  }
  return [...spans].map(
    ([name, span]) => `    ${span.map((second) => String(second).padStart(3)).join(" to ")} s  ${name}`,
  );
}
