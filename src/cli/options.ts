import type { Place } from "../spec/parse/combinators";

export function refuseOptions({ problems }: Place): void {
  const lines = problems.map(({ propertyPath, reason }) => `${propertyPath}: ${reason}`);
  if (lines.length > 0) throw new Error(lines.join("\n"));
}
