import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { attempt } from "../../lab/shell";
import { PROGRAMS } from "../../src/protocol/host-program";
import { factsIn } from "../../src/protocol/host-report";
import { hostServiceRendering, stagedValues } from "../../src/protocol/plan";
import { verbData } from "../../src/protocol/verb-data";
import { assign } from "../../src/renderers/format/shell";
import { filesOf } from "../../src/renderers/generation";
import { file } from "../../src/renderers/service";
import { contentsOf, generationOf } from "../fixtures";

export const FAKES = fs.readFileSync(join(__dirname, "fakes.sh"), "utf8");
const scratch = fs.mkdtempSync(join(tmpdir(), "kubestrap-"));

/** Of the bash on PATH, which may be emulated. */
export const ARCHITECTURE = execFileSync("bash", ["-c", "echo $HOSTTYPE"]).includes("aarch64") ? "arm64" : "amd64";

export const sha256 = (data) => createHash("sha256").update(data).digest("hex");
export const script = (text) => `#!/bin/sh\n${text}\n`;

/** What the download server has, by path. */
export const served = { "/runc": script("true") };
const server = createServer(({ url }, response) =>
  response.writeHead(url in served ? 200 : 404).end(served[url]),
).listen(0, "127.0.0.1");
const listening = new Promise((resolve) => server.on("listening", resolve));
export const urlOf = async (path) => (await listening, `http://127.0.0.1:${server.address().port}${path}`);

after(() => {
  server.close();
  fs.rmSync(scratch, { recursive: true });
});

/** A worker's generation with two small services in place of the real ones. `files` are further files of the first, `args` give the user's own, and `more` are further services. */
export async function generation({
  containerd = "one",
  kubelet = "one",
  files = {},
  source = {},
  strip,
  fixed,
  settings,
  args,
  more = [],
} = {}) {
  const owner = String(process.getuid());
  const service = (name, settings, extra = []) => ({
    name,
    kind: "unit",
    probe: ["http", name],
    ports: name === "kubelet" ? [10250] : [],
    files: [file(`/etc/${name}/settings`, settings, { owner, restarts: [name] }), ...extra],
  });
  const extra = Object.entries(files).map(([path, content]) => file(path, content, { owner }));
  const links = [{ path: "/var/lib/kubestrap/bin/runc", download: "runc", member: "runc", restarts: [] }];
  const sources = [
    { architecture: ARCHITECTURE, url: await urlOf("/runc"), sha256: sha256(served["/runc"]), ...source },
  ];
  const real = generationOf("w-1", args);
  return {
    ...real,
    fixed: { ...real.fixed, ...fixed },
    settings: { ...real.settings, ...settings },
    images: [],
    downloads: [
      { name: "runc", version: "1", strip, sources },
      ...real.downloads.filter(({ name }) => name.startsWith("tool-")),
    ],
    services: [
      ...more,
      real.services.find(({ name }) => name === "extras"),
      { ...service("containerd", containerd, extra), links },
      service("kubelet", kubelet),
    ],
  };
}

/** The real host program, on a temporary directory. */
export class TestHost {
  root = fs.mkdtempSync(join(scratch, "host-"));
  target = { cluster: "c1", node: "w-1", address: "10.0.0.21", identity: "w-1 at 10.0.0.21", timeout: 1 };
  nonce = "";
  program = PROGRAMS.worker;
  /** Further fakes, or what makes the program another release. */
  extra = "";

  constructor() {
    for (const folder of ["run", "running", "usr", "var/lib/kubelet", "proc/sys/net/bridge", "proc/sys/net/ipv4"])
      fs.mkdirSync(this.path(folder), { recursive: true });
    for (const empty of [
      "proc/self/mountinfo",
      "etc/hosts",
      "starts",
      "proc/sys/net/ipv4/ip_forward",
      "proc/sys/net/bridge/bridge-nf-call-iptables",
    ])
      this.write(empty, "");
    this.write("sys/fs/cgroup/cgroup.controllers", "cpuset cpu io memory pids\n");
    this.write("etc/resolv.conf", "nameserver 10.0.0.1\n");
  }

  static async joined(options, extra = "") {
    const host = Object.assign(new TestHost(), { extra });
    await host.succeeds(host.stage(options));
    for (const verb of ["join", "roll"]) await host.succeeds(host.run(verb));
    return host;
  }

  /** With the HostService `web`, which has one file. */
  static async service(target) {
    const host = Object.assign(new TestHost(), { program: PROGRAMS.hostService });
    host.target = { ...host.target, node: "web", identity: "web", ...target };
    host.extra = "check_unit_is_free() { :; }; is_running() { pid=1; }; wait_healthy() { :; }";
    host.nonce = factsIn((await host.runService("stage_unit first")).stdout).get("nonce");
    await host.succeeds(host.runService("roll_unit", host.dataFor("roll_unit")));
    return host;
  }

  runService(verb, data) {
    const owner = String(process.getuid());
    const staged = hostServiceRendering("web").render({
      name: "web",
      unit: "[Service]",
      files: { "/etc/web.conf": { content: "one" } },
    });
    for (const each of filesOf(staged)) each.owner = owner;
    const statements = data ?? [assign("program", this.program), ...this.stagingFor("stage_unit", staged)];
    return this.execute(verb, statements, "KUBESTRAP_STATE=/var/lib/kubestrap-web");
  }

  dataFor = (verb, values) => verbData(verb, { ...this.target, nonce: this.nonce, ...values });
  stagingFor = (verb, plan, values) => this.dataFor(verb, { ...stagedValues(plan, contentsOf(plan)), ...values });

  move = (from, to) => fs.renameSync(this.path(from), this.path(to));
  path = (path) => join(this.root, path);
  read = (path) => (fs.existsSync(this.path(path)) ? fs.readFileSync(this.path(path), "utf8") : undefined);
  list = (path) => fs.readdirSync(this.path(path), { recursive: true }).sort();

  write(path, content) {
    fs.mkdirSync(dirname(this.path(path)), { recursive: true });
    fs.writeFileSync(this.path(path), content);
  }

  /** The services that were started since the last call. */
  started() {
    const names = this.read("starts").split("\n").filter(Boolean);
    return names.slice(this.seen ?? 0, (this.seen = names.length));
  }

  async stage(options, values = {}) {
    const staged = await generation(options);
    if (staged.fixed.role === "control-plane") this.program = PROGRAMS.controlPlane;
    const outcome = await this.execute("stage", [
      assign("program", [this.program, FAKES, this.extra].join("\n")),
      ...this.stagingFor("stage", staged, values),
    ]);
    if (outcome.code === 0) this.nonce = factsIn(outcome.stdout).get("nonce");
    return outcome;
  }

  run(verb, { fault = "", faultAt = "", unusable, ...values } = {}) {
    const data = this.dataFor("join", { unusableHash: unusable && sha256(unusable).slice(0, 16), ...values });
    return this.execute(verb, [assign("fault", fault), assign("fault_at", faultAt), ...data]);
  }

  async succeeds(pending) {
    const { code, output } = await pending;
    assert.equal(code, 0, output);
  }

  async fails(pending, expected) {
    const { code, output } = await pending;
    assert.notEqual(code, 0, output);
    assert.match(output, expected);
    return output;
  }

  execute(verb, data = [], before = "") {
    return this.bash([before, this.program, FAKES, this.extra, ...data, `main ${verb}`]);
  }

  /** With whichever of the staged programs the shim chooses. */
  throughShim(verb, data = []) {
    return this.bash([...data, 'source "$root/var/lib/kubestrap/program"', `main ${verb}`]);
  }

  bash(statements) {
    this.write("steps", "");
    const input = [assign("root", this.root), ...statements].join("\n");
    return attempt(["bash", "-c", 'eval "$(cat)"', "test"], { input, env: { no_proxy: "*" } });
  }
}
