import { readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { join } from "node:path";
import { resourcesIn } from "../../src/cli/stack-state";
import { decodeJob } from "../../src/protocol/jobs";
import { packedIn, unpacked } from "../payloads";
import { lab, stack } from "./scenario";

/** Samples the command lines of the lab's processes and Pulumi's, until the returned function is called. */
export function watchCommandLines() {
  const seen = new Set();
  const network = `net:[${statSync(`/run/netns/${lab.network}`).ino}]`;
  // Another scenario may run beside this one, and search its own hosts for keys.
  const isOurs = (pid) =>
    readlinkSync(`/proc/${pid}/ns/net`) === network ||
    readFileSync(`/proc/${pid}/cgroup`, "utf8").includes(`/${lab.network}.`);
  let ages = new Map();
  const timer = setInterval(() => {
    const pids = readdirSync("/proc").filter((name) => /^\d/.test(name));
    ages = new Map(pids.map((pid) => [pid, (ages.get(pid) ?? 0) + 1]));
    for (const [pid, age] of ages) {
      // Reading them all each time would take a whole core, and a command line changes mostly when its process is young.
      if (!Number.isInteger(Math.log2(age))) continue;
      try {
        if (isOurs(pid)) seen.add(readFileSync(`/proc/${pid}/cmdline`, "utf8"));
      } catch {
        // It ended meanwhile.
      }
    }
  }, 50).unref();
  return () => (clearInterval(timer), [...seen].join("\n"));
}

/** Every private key's lines, token and encryption key of the stack, the SSH key's lines, and the data that packs them. */
export async function secretsOfStack() {
  const exported = await stack.run(["stack", "export", "--show-secrets"]);
  const jobs = resourcesIn(exported).flatMap(({ inputs }) => (inputs?.interpreter?.includes("-e") ? inputs.stdin : []));
  const state = unpacked((exported + JSON.stringify(jobs.map(decodeJob))).replace(/\\+n/g, "\n"));
  const found = (pattern) => [...state.matchAll(pattern)].map(([, secret]) => secret);
  const lines = found(/PRIVATE KEY-----\n([^-]+)-----END/g).flatMap((body) => body.split("\n"));
  // A private key holds its public half, and some lines hold nothing else.
  const publicHalves = found(/"(?:publicKey\w+|certPem|certRequestPem)": "([^"]+)"/g)
    .join()
    .replaceAll("\n", "");
  return {
    keys: [...new Set(lines.filter((line) => line.length >= 64 && !publicHalves.includes(line)))],
    // Only the start, since a log may cut a line.
    packed: [...packedIn(state).packed, ...jobs].map((data) => data.slice(0, 100)),
    tokens: [...new Set(found(/token: [a-z0-9]{6}\.([a-z0-9]{16})/g))],
    encryptionKeys: [...new Set(found(/secret: ([\w+/]{43}=)/g))],
  };
}

/** The backend's files, with history and backups, and the stack's config. */
export function storedState(project = ".") {
  const folder = join(lab.directory, ".pulumi");
  const files = readdirSync(folder, { recursive: true }).filter((name) => /\.(json|bak)$/.test(name));
  return [...files.map((name) => join(folder, name)), join(project, `Pulumi.${lab.name}.yaml`)]
    .map((file) => readFileSync(file, "utf8"))
    .join("\n");
}
