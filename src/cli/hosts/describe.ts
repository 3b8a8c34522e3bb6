// Hosts' reports, as text.
import type { Drift, Status } from "./report";

const HOW: Record<string, string> = {
  missing: "is missing",
  content: "has other content",
  permissions: "has another mode or owner",
  target: "links to another file",
  value: "has another value",
};

export function findings({ error, isRecorded, differences }: Drift): string[] {
  if (error) return [`was not checked: ${error}`];
  return [
    ...(isRecorded ? [] : ["has files from a pulumi up that is running or did not finish"]),
    ...differences.map(({ subject, how }) => `${subject} ${HOW[how]}`),
  ];
}

export function describeDrift(reports: Drift[]): string {
  const lines = reports.flatMap((report) => findings(report).map((finding) => `${report.name}: ${finding}`));
  if (lines.length === 0) return `No drift. Checked: ${reports.length}.`;
  const remedy = reports.some(({ differences }) => differences.length > 0)
    ? ["", "Set `repair` to a new value and run pulumi up to undo this."]
    : [];
  return [...lines, ...remedy].join("\n");
}

/** Other conditions are other programs', for which either value may be the good one. */
const BAD_IF_TRUE = ["MemoryPressure", "DiskPressure", "PIDPressure", "NetworkUnavailable"];

export function ailments({ services, conditions, etcdAlarms, checks = {} }: Status): string[] {
  const causes = [
    ...Object.keys(services).filter((name) => !services[name]),
    ...etcdAlarms.map((alarm) => `etcd alarm ${alarm}`),
    ...((conditions.Ready ?? "True") === "True" ? [] : ["NotReady"]),
    ...BAD_IF_TRUE.filter((condition) => conditions[condition] === "True"),
  ];
  return causes.length > 0 ? causes : Object.keys(checks).filter((name) => !checks[name]);
}

function describeChecks(reports: Status[]): string[] {
  const failures = reports.flatMap(({ name, whyChecksFail }) =>
    whyChecksFail ? [`${name} fails:`, whyChecksFail] : [],
  );
  const names = new Set(reports.flatMap(({ checks = {} }) => Object.keys(checks)));
  if (names.size === 0) return [];
  return ["", ...(failures.length > 0 ? failures : [`These checks pass: ${[...names].sort().join(", ")}.`])];
}

function describeCertificates(reports: Status[]): string[] {
  const due = reports.flatMap(({ name, dueCertificates: [first, ...more] }) =>
    first
      ? `${name}: ${first.path} ends on ${first.expiresAt.slice(0, 10)}${more.length > 0 ? `, and ${more.length} more are due` : ""}.`
      : [],
  );
  const unable = reports.flatMap(({ name, lacksOpenssl }) => (lacksOpenssl ? name : []));
  return [
    ...(due.length > 0 ? ["", ...due, "Run pulumi up, which renews all but a CA. Rotate that."] : []),
    ...(unable.length > 0
      ? [
          "",
          `Install openssl on ${unable.join(", ")}. Without it, certificates there are renewed only when you run pulumi up.`,
        ]
      : []),
  ];
}

export function describeStatus(reports: Status[]): string {
  const header = [
    "NAME",
    "GENERATION",
    "KUBERNETES",
    "CONTAINERD",
    "ETCD",
    "ETCD ROLE",
    "CERTIFICATES UNTIL",
    "HEALTH",
  ];
  const rows = reports.map((report) => {
    const { name, error, generation, isRecorded, versions, etcdRole, certificate } = report;
    const ill = ailments(report);
    const health = ill.length > 0 ? `unhealthy: ${ill.join(", ")}` : "healthy";
    const shown = generation && (isRecorded ? generation : `${generation} (unfinished)`);
    const cells = [
      name,
      shown,
      versions.kubernetes,
      versions.containerd,
      versions.etcd,
      etcdRole,
      certificate?.expiresAt.slice(0, 10),
    ];
    return [...cells.map((cell) => cell ?? "-"), error ? `unknown: ${error}` : health];
  });
  const table = [header, ...rows];
  const widths = header.map((_, column) => Math.max(...table.map((row) => row[column]!.length)));
  const lines = table.map((row) => row.map((cell, column) => cell.padEnd(widths[column]!)).join("  "));
  return [...lines.map((line) => line.trimEnd()), ...describeChecks(reports), ...describeCertificates(reports)].join(
    "\n",
  );
}
