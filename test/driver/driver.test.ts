// The driver's verbs, over real SSH to simulated hosts.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { randomBytes, X509Certificate } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { attempt } from "../../lab/shell";
import { SimulatedHosts } from "../../lab/simulated-hosts";
import { Dialer } from "../../src/driver/dialer";
import { Progress } from "../../src/driver/progress";
import { register } from "../../src/driver/register";
import { roll } from "../../src/driver/roll";
import { stage } from "../../src/driver/stage";
import { factLine } from "../../src/protocol/host-report";
import { encodeJob } from "../../src/protocol/jobs";
import { LAUNCH_VARIABLE } from "../../src/protocol/launch";
import { encodeLedger, ledgerId, ledgerIn, MAX_OUTPUT } from "../../src/protocol/ledger";
import { SERVING_FILES, stillFits } from "../../src/protocol/serving-pair";
import { certificatesIn } from "../../src/spec/parse/pem";
import { certificate } from "../certificates";

const DRIVER = [process.execPath, "--import", "tsx", join(__dirname, "../../src/driver/main.ts")];
const CA = certificate("/CN=kubernetes");
const inDays = (days) => new Date(Date.now() + days * 86_400_000).toISOString();
const SERVING = { issuer: CA.cert, chain: "", until: inDays(365), validityDays: 365 };
const numbered = (length) => Array.from({ length }, (_, index) => `w-${index + 1}`);

async function fleet(context, answer) {
  const hosts = new SimulatedHosts(answer);
  await once(hosts.listener.listen(0, "127.0.0.1"), "listening");
  context.after(() => hosts.listener.close());
  const connection = {
    host: "127.0.0.1",
    port: hosts.listener.address().port,
    user: "ops",
    password: "right",
    dialErrorLimit: 0,
  };
  const called = (verb) => hosts.calls.filter((call) => call.verb === verb).map(({ node }) => node);
  return { hosts, connection, called };
}

const workerAt = (connection, node, more) => ({
  login: { connection },
  target: { cluster: "c", node, address: "10.0.0.1", identity: node, timeout: 1 },
  values: { nonce: "n", stagedContents: Object.values(SERVING_FILES).map((path) => [path, ""]) },
  ...{ digest: "one", names: [node, "10.0.0.1", "fd00::1"], receipt: {}, ...more },
});

async function run(verb, job, last = {}) {
  const [lines, dialer] = [[], new Dialer()];
  const progress = new Progress((line) => lines.push(line));
  const defaults = {
    serving: SERVING,
    caKey: CA.key,
    caBundle: CA.cert,
    paused: [],
    maxUnavailable: "1",
    controlPlane: {},
  };
  const ledger = await verb({ ...defaults, ...job }, last, dialer, progress);
  await dialer.close();
  progress.conclude();
  return { ledger: ledgerIn(encodeLedger(ledger)), lines };
}

test("`stage` dials only workers that differ, over one connection to their bastion, and prints a line for each", async (context) => {
  const { hosts, connection, called } = await fleet(context);
  const workers = numbered(5).map((name) => workerAt({ ...connection, proxy: connection }, name));
  const { ledger, lines } = await run(stage, { workers });
  assert.deepEqual([called("stage").sort(), hosts.dials, lines.length], [numbered(5), 1, 5]);
  assert.match(lines.at(-1), /^w-\d: new files are staged \(5 of 5\)$/);
  workers[1].digest = "two";
  const next = (await run(stage, { workers: workers.slice(0, 4) }, ledger)).ledger;
  assert.deepEqual(called("stage").slice(5), ["w-2"]);
  assert.deepEqual([next[ledgerId("w-1")], next[ledgerId("w-5")]], [ledger[ledgerId("w-1")], undefined]);
});

test("every host's failure is reported, until there are too many", async (context) => {
  const { connection, called } = await fleet(context, ({ node, verb }) =>
    verb === "stage" ? { code: 1, stderr: `${node} is unfit\n` } : {},
  );
  const staging = (count) => run(stage, { workers: numbered(count).map((name) => workerAt(connection, name)) });
  await assert.rejects(staging(2), { message: "w-1 failed:\nw-1 is unfit\nw-2 failed:\nw-2 is unfit" });
  await assert.rejects(staging(100), /Not begun: 17 of 100/);
  assert.equal(called("stage").length, 2 + 83);
});

test("progress goes to the program, and an error has the host and the cause alone", async (context) => {
  const stderr = "Waiting up to 1 s for all\nunfit\n";
  const { connection } = await fleet(context, ({ verb }) => (verb === "stage" ? { code: 1, stderr } : {}));
  let heard;
  const program = createServer({ allowHalfOpen: true }, async (socket) => (heard = await text(socket)));
  await once(program.listen(0, "127.0.0.1"), "listening");
  context.after(() => program.close());
  const env = { [LAUNCH_VARIABLE]: JSON.stringify({ port: program.address().port, password: "word" }) };
  const job = { verb: "stage", serving: SERVING, caKey: CA.key, workers: [workerAt(connection, "w-1")] };
  const { code, stdout, output } = await attempt(DRIVER, { input: encodeJob(job), env });
  assert.deepEqual([code, stdout, output], [1, "", "w-1 failed:\nunfit\n"]);
  assert.equal(heard, "word\nw-1: Waiting up to 1 s for all\nw-1: unfit\nw-1: failed\n");
});

test("a connection that is cut fails its host, and nothing is run again", async (context) => {
  const sockets = [];
  const { hosts, connection, called } = await fleet(
    context,
    ({ verb }) => void (verb === "roll" && sockets[0].destroy()),
  );
  hosts.listener.on("connection", (socket) => sockets.push(socket));
  await assert.rejects(
    run(roll, { workers: [workerAt({ ...connection, dialErrorLimit: 3 }, "w-1")] }),
    /w-1 failed:\nThe connection was lost/,
  );
  assert.deepEqual(called("roll"), ["w-1"]);
});

test("a worker keeps its serving certificate while its names, issuer, chain and dates are right", async (context) => {
  let held = "";
  const { hosts, connection } = await fleet(context, ({ verb }) =>
    verb === "survey" ? { stdout: held && `kubestrap-fact:serving-certificate=${btoa(held)}\n` } : {},
  );
  const worker = workerAt(connection, "w-1");
  const sent = () => run(stage, { workers: [worker] }).then(() => hosts.calls.at(-1).payload);
  held = String(certificatesIn(await sent())[0]);
  const issued = new X509Certificate(held);
  assert.ok(issued.checkIssued(new X509Certificate(CA.cert)) && issued.checkHost("w-1") && issued.checkIP("fd00::1"));
  assert.deepEqual([issued.subject, issued.keyUsage], ["O=system:nodes\nCN=system:node:w-1", ["1.3.6.1.5.5.7.3.1"]]);
  const again = await sent();
  assert.ok(
    again.includes(`kept_files=(${SERVING_FILES.certificate} ${SERVING_FILES.key})`) && !again.includes("PRIVATE KEY"),
  );

  const other = certificate("/CN=kubernetes").cert;
  const fits = (terms, names = worker.names, file = held) => stillFits(file, names, { ...SERVING, ...terms });
  assert.deepEqual(
    [fits({}), fits({ until: inDays(100) }), fits({ chain: other }, worker.names, held + other)],
    [true, true, true],
  );
  const ofFormat1 = certificate("/CN=w-1", { issuer: CA, days: 365, extension: "subjectAltName=DNS:w-1" }).cert;
  assert.deepEqual(
    [365.01, 365.1].map((days) => fits({ until: inDays(days) }, ["w-1"], ofFormat1)),
    [true, false],
  );
  const unfit = [
    { issuer: other },
    { chain: other },
    { until: inDays(365.001) },
    { validityDays: 300, until: inDays(300) },
  ];
  const verdicts = [
    ...unfit.map((terms) => fits(terms)),
    fits({}, ["w-1", "10.0.0.1"]),
    fits({}, worker.names, "junk"),
  ];
  assert.deepEqual(verdicts, Array(6).fill(false));
});

test("`roll` takes a canary alone and then `maxUnavailable` at a time, and new workers beside them", async (context) => {
  const [down, widths] = [new Set(), []];
  let release;
  const canaryMayEnd = new Promise((resolve) => (release = resolve));
  const { connection, called } = await fleet(context, async ({ node, verb }) => {
    if (node === "new") return verb === "roll" ? release() : undefined;
    if (verb === "join") return void widths.push(down.add(node).size);
    await canaryMayEnd;
    // Until its lane's neighbour has begun.
    while (node === "w-2" && !widths.includes(2)) await sleep(5);
    down.delete(node);
  });
  const workers = [
    workerAt(connection, "new", { isNew: true }),
    ...numbered(6).map((name) => workerAt(connection, name)),
  ];
  const last = {
    [ledgerId("w-6")]: { nonce: "n" },
    [ledgerId("resting")]: { nonce: "m" },
    [ledgerId("gone")]: { nonce: "m" },
  };
  const { ledger } = await run(roll, { workers, maxUnavailable: "30%", paused: ["resting"] }, last);
  assert.deepEqual(
    [widths.slice(0, 2), Math.max(...widths), called("roll").sort()],
    [[1, 1], 2, ["new", ...numbered(5)]],
  );
  assert.deepEqual(Object.keys(ledger).sort(), ["new", "resting", ...numbered(6)].map((name) => ledgerId(name)).sort());
});

test("a worker that changes its version is not rolled past an API server", async (context) => {
  let served = "v1.33.4";
  const { connection, called } = await fleet(context, ({ verb }) => {
    const answers = { survey: ["kubernetes-version", "1.33.4"], ask: ["stdout", `\n{"gitVersion": "${served}"}\n`] };
    return answers[verb] && { stdout: `${factLine(answers[verb][0], btoa(answers[verb][1]))}\n` };
  });
  const controlPlanes = ["silent", "cp-2"].map((name) => ({ name, state: "active", address: name }));
  const rollTo = async (version) => {
    const staging = workerAt(connection, "w-1", { versions: { controlPlane: "1.34.3", worker: version } });
    const { facts } = (await run(stage, { workers: [staging] })).ledger[ledgerId("w-1")];
    const values = { ...facts, controlPlanes };
    await run(roll, { workers: [workerAt(connection, "w-1", { nextVersion: facts.nextVersion, values })] });
  };
  await rollTo("1.33.4");
  assert.deepEqual(called("ask"), []);
  await assert.rejects(rollTo("1.34.3"), /API server of cp-2 runs 1\.33, and no kubelet/);
  assert.equal(called("roll").length, 1);
  served = "v1.34.0";
  await rollTo("1.34.3");
  assert.equal(called("roll").length, 2);
});

test("after a failure no further worker is begun", async (context) => {
  for (const [bad, begun] of [
    ["w-1", 1],
    ["w-3", 3],
  ]) {
    const { connection, called } = await fleet(context, ({ node, verb }) => ({
      code: Number(node === bad && verb === "roll"),
    }));
    const workers = numbered(5).map((name) => workerAt(connection, name));
    await assert.rejects(run(roll, { workers }), new RegExp(`${bad} failed:[^]*Not begun: ${5 - begun} of 5`));
    assert.deepEqual(called("join"), numbered(begun));
  }
});

test("a driver whose plugin has gone begins no further worker", async (context) => {
  const { connection, called } = await fleet(context, async ({ verb }) => {
    if (verb === "roll" && plugin.kill("SIGKILL")) await once(plugin, "exit");
  });
  const plugin = spawn("sh", ["-c", '"$@"; true', "plugin", ...DRIVER]);
  plugin.stdin.end(
    encodeJob({
      verb: "roll",
      maxUnavailable: "1",
      controlPlane: {},
      paused: [],
      workers: numbered(3).map((name) => workerAt(connection, name)),
    }),
  );
  plugin.stdout.resume();
  plugin.stderr.resume();
  await once(plugin, "close");
  assert.deepEqual(called("join"), ["w-1"]);
});

test("a host's key and its bastion's are learnt once, and another is refused with the edit that accepts it", async (context) => {
  const [first, second] = [await fleet(context), await fleet(context)];
  const host = (connection, more) => ({ name: "cp-1", id: "a", login: { connection }, due: "1", ...more });
  const behind = (proxy, more) => host({ ...first.connection, proxy }, { bastionId: "b", ...more });
  const { ledger } = await run(register, { hosts: [behind(first.connection)] });
  assert.deepEqual([ledger.a.key, ledger.b.key], [first.hosts.hostKey, first.hosts.hostKey]);
  const again = (...hosts) => run(register, { hosts }, ledger).then((result) => result.ledger);

  assert.deepEqual([(await again(host(second.connection))).a, second.hosts.dials], [ledger.a, 0]);
  const naming = (option) => (error) => error.message.includes(`set its ${option} to "${second.hosts.hostKey}"`);
  await assert.rejects(again(host(second.connection, { due: "2" })), naming("ssh.hostKey"));
  await assert.rejects(again(behind(second.connection, { due: "2" })), naming("ssh.bastion.hostKey"));
  const pinned = workerAt({ ...second.connection, hostKey: first.hosts.hostKey }, "w-1");
  await assert.rejects(run(stage, { workers: [pinned] }), naming("ssh.hostKey"));
  assert.deepEqual(second.hosts.calls, []);

  const given = host({ ...second.connection, hostKey: second.hosts.hostKey }, { due: "2" });
  assert.equal((await again(given)).a.key, second.hosts.hostKey);
  const later = await again(
    host(second.connection, { isPaused: true, due: "2" }),
    host(second.connection, { id: "rebuilt" }),
  );
  assert.deepEqual([later.a.key, later.rebuilt.key], [first.hosts.hostKey, second.hosts.hostKey]);
});

test("each move to another pool is counted", async () => {
  const inPool = async (pool, last) =>
    (
      await run(
        register,
        { hosts: [{ name: "w-1", id: "a", pool, login: { connection: { hostKey: "given" } } }] },
        last,
      )
    ).ledger;
  const moved = await inPool("gpu", await inPool("default"));
  assert.deepEqual(
    [moved, await inPool("gpu", moved), await inPool("default", moved)].map(({ a }) => a.moves),
    [1, 1, 2],
  );
});

test("the ledgers of the largest pool and cluster fit in an environment variable", () => {
  const hex = (bytes) => randomBytes(bytes).toString("hex");
  const sizeOf = (count, entry) =>
    encodeLedger(Object.fromEntries(numbered(count).map((name, index) => [ledgerId(name), entry(index)]))).length;
  const nonce = (index) => `20300101T00${1000 + index}Z-${randomBytes(4).readUInt32BE()}`;
  const prefix = Buffer.from("AAAAC3NzaC1lZDI1NTE5AAAAIA==", "base64");
  const receipt = () => ({
    "restart kubelet": hex(8),
    "restart containerd": "0123456789abcdef",
    "host identity": hex(4),
    "own kubelet": hex(4),
    "fixed providerId": hex(4),
  });
  const sizes = [
    sizeOf(2000, () => ({
      key: `ssh-ed25519 ${Buffer.concat([prefix, randomBytes(32)]).toString("base64")}`,
      pool: "default",
      moves: 0,
    })),
    sizeOf(1200, (index) => ({
      digest: hex(8),
      facts: { nonce: nonce(index), isUnclaimed: false, outdatedHash: hex(8) },
    })),
    sizeOf(1200, (index) => ({ nonce: nonce(index), configVersion: hex(8), receipt: receipt() })),
  ];
  assert.ok(Math.max(...sizes) < MAX_OUTPUT, sizes.join());
});

test("a control plane is not staged beside an SSH agent that has gone, on which its join would fail", async (context) => {
  const { hosts, connection } = await fleet(context);
  const input = encodeJob({ verb: "stage-control-plane", ...workerAt(connection, "cp-1") });
  const { code, output } = await attempt(DRIVER, { input, env: { SSH_AUTH_SOCK: join(__dirname, "no-agent") } });
  assert.match(output, /SSH_AUTH_SOCK names an SSH agent that does not answer/);
  assert.deepEqual([code, hosts.calls], [1, []]);
});
