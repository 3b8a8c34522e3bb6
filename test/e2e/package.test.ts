// The package as users get it, outside the checkout.
import assert from "node:assert/strict";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { CHECKOUT } from "../../lab/paths";
import { labSettings } from "../../lab/settings";
import { run } from "../../lab/shell";
import { nodesFor } from "../../lab/stack";
import { node22, pulumiYaml } from "../../lab/toolchain/programs";
import { devDependencies, files, peerDependencies } from "../../package.json";
import { merge } from "../../src/spec/resolve/merge";
import * as scenario from "./scenario";
import { storedState } from "./secrets";

const { lab, pulumi, step } = scenario;
const NAMES = ["cp-1"];
const UP = ["up", "--yes", "--skip-preview"];
const repository = join(lab.directory, "repository");

const CLUSTER = 'new Cluster("prod", JSON.parse(process.env.CLUSTER_ARGS))';
const PROGRAMS = {
  commonjs: `const { Cluster } = require("kubestrap");\nexports.kubeconfig = ${CLUSTER}.kubeconfig;\n`,
  module: `import { Cluster } from "kubestrap";\nexport const { kubeconfig } = ${CLUSTER};\n`,
};

let args, tarball;

async function project(name, definition) {
  const cwd = join(lab.directory, name);
  mkdirSync(cwd);
  writeFileSync(join(cwd, "Pulumi.yaml"), JSON.stringify({ name, ...definition }));
  await pulumi(["stack", "init"], { cwd });
  return cwd;
}

async function assertServing(cwd) {
  writeFileSync(lab.kubeconfig, await scenario.stack.run(["stack", "output", "kubeconfig", "--show-secrets"], { cwd }));
  assert.deepEqual(await scenario.readyNodes(), NAMES);
}

/** One kind of module makes the cluster, and the other must find nothing to change. */
async function useFrom(name, source, [first, second], sdk, env = {}) {
  const cwd = await project(name, { runtime: { name: "nodejs", options: { typescript: false } } });
  const writeProgram = (type) => {
    writeFileSync(
      join(cwd, "package.json"),
      JSON.stringify({ type, main: "index.js", dependencies: { kubestrap: source, "@pulumi/pulumi": sdk } }),
    );
    writeFileSync(join(cwd, "index.js"), PROGRAMS[type]);
  };
  writeProgram(first);
  await run(["npm", "install", "--prefer-offline", "--no-audit"], { cwd, env });
  assert.equal(
    await run(["find", "-type", "d", "-path", "*/@pulumi/pulumi"], { cwd }),
    "./node_modules/@pulumi/pulumi\n",
  );
  const contents = readdirSync(join(cwd, "node_modules/kubestrap")).filter((entry) => entry !== "node_modules");
  assert.deepEqual(contents, [...files, "LICENSE", "README.md", "package.json"].sort());

  const withArgs = (change) => ({ cwd, env: { ...env, CLUSTER_ARGS: JSON.stringify(merge(args, change)) } });
  const options = withArgs();
  await pulumi(["preview"], { ...withArgs({ kubelet: { config: { maxPod: 1 } } }), fails: /did you mean maxPods/ });
  await pulumi(UP, options);
  await assertServing(cwd);
  assert.match(await lab.run(["node_modules/.bin/kubestrap", "status", "--stack", lab.name], { cwd, env }), /healthy/);
  writeProgram(second);
  await pulumi(["preview", "--expect-no-changes"], options);
  // Hooks, and a command that fails, are where releases of the SDK differ.
  await pulumi(["preview"], { ...withArgs({ network: { dnsDomain: "other" } }), fails: /dnsDomain cannot change/ });
  await pulumi(UP, {
    ...withArgs({ kubelet: scenario.CRASHING_KUBELET }),
    fails: /back on its previous files, and healthy/,
  });
  await scenario.destroy(options);
}

scenario.withHosts(NAMES);

step("the source is a git repository of its own", async () => {
  args = { ...(await labSettings(lab.kubernetesVersion)), nodes: nodesFor(lab, NAMES), scheduleOnControlPlanes: true };
  const names = await run(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: CHECKOUT });
  for (const file of names.split("\0").filter(Boolean)) cpSync(join(CHECKOUT, file), join(repository, file));
  const commit = "git init -q && git add -A && git -c user.name=lab -c user.email=lab@example.com commit -qm source";
  await run(["sh", "-c", commit], { cwd: repository });
});

step("installed from its git URL beside the oldest SDK that it takes, it makes a cluster from an ES module", () =>
  useFrom("from-git", `git+file://${repository}`, ["module", "commonjs"], peerDependencies["@pulumi/pulumi"].slice(1)),
);

step("installed from `npm pack` beside the newest SDK on Node 22, it makes a cluster from CommonJS", async () => {
  symlinkSync(join(CHECKOUT, "node_modules"), join(repository, "node_modules"));
  const [{ filename, files: packed }] = JSON.parse(
    await run(["npm", "pack", "--json", "--silent"], { cwd: repository }),
  );
  assert.ok(packed.some(({ path }) => path === "dist/index.d.ts"));
  const PATH = [join(await node22(), "bin"), join(lab.directory, "bin"), process.env.PATH].join(":");
  tarball = `file:${join(repository, filename)}`;
  await useFrom("from-pack", tarball, ["commonjs", "module"], "latest", { PATH });
});

/** With the packed package, and no file of code. */
async function install(cwd, manifest, more) {
  const dependencies = { kubestrap: tarball, "@pulumi/pulumi": devDependencies["@pulumi/pulumi"], ...more };
  writeFileSync(join(cwd, "package.json"), JSON.stringify({ ...manifest, dependencies }));
  await run(["npm", "install", "--prefer-offline", "--no-audit"], { cwd });
}

step("a project with stack config alone makes a cluster", async () => {
  const cwd = await project("from-config", { runtime: { name: "nodejs", options: { typescript: false } } });
  await install(cwd, { main: "node_modules/kubestrap/dist/program.js" });
  const { privateKey, ...ssh } = args.ssh;
  const file = join(cwd, `Pulumi.${lab.name}.yaml`);
  const config = Object.entries({ ...args, ssh }).map(([key, value]) => [`from-config:${key}`, value]);
  writeFileSync(file, stringify({ ...parse(readFileSync(file, "utf8")), config: Object.fromEntries(config) }));
  await scenario.stack.run(["config", "set", "--path", "--secret", "ssh.privateKey"], { cwd, input: privateKey });
  await pulumi(UP, { cwd });
  await assertServing(cwd);
  assert.ok(!storedState(cwd).includes("PRIVATE KEY"));
  await pulumi(["preview", "--expect-no-changes"], { cwd });
  await scenario.destroy({ cwd });
});

step("a YAML program makes a cluster too, and is told of its mistakes by property", async () => {
  const host = "pulumi-language-yaml";
  symlinkSync(join(await pulumiYaml(), host), join(lab.directory, "bin", host));
  const { privateKey } = args.ssh;
  const definition = (kubelet) => ({
    runtime: "yaml",
    packages: { kubestrap: "./node_modules/kubestrap" },
    config: { sshKey: { type: "string", secret: true } },
    resources: {
      prod: {
        type: "kubestrap:index:Cluster",
        properties: { ...args, ssh: { ...args.ssh, privateKey: "${sshKey}" }, kubelet },
      },
    },
    outputs: { kubeconfig: "${prod.kubeconfig}" },
  });
  const cwd = await project("from-yaml", definition({ config: { maxPod: 90 } }));
  await install(cwd, {}, { typescript: devDependencies.typescript });
  await scenario.stack.run(["config", "set", "--secret", "sshKey"], { cwd, input: privateKey });
  await pulumi(["preview"], { cwd, fails: /kubelet.config.maxPod[^]*did you mean maxPods/ });

  const kubelet = { config: { ...args.kubelet.config, maxPods: 90 } };
  writeFileSync(join(cwd, "Pulumi.yaml"), JSON.stringify({ name: "from-yaml", ...definition(kubelet) }));
  await pulumi(UP, { cwd });
  await assertServing(cwd);
  assert.equal((await scenario.configz("cp-1")).maxPods, 90);
  assert.ok(!storedState(cwd).includes("PRIVATE KEY"));
  await pulumi(["preview", "--expect-no-changes"], { cwd });
  const larger = definition(merge(kubelet, { config: { maxPods: 91 } }));
  writeFileSync(join(cwd, "Pulumi.yaml"), JSON.stringify({ name: "from-yaml", ...larger }));
  assert.match(await pulumi(["preview"], { cwd }), /-maxPods: 90\s+\+maxPods: 91/);
  await scenario.destroy({ cwd });
  await scenario.assertBare(NAMES);
});
