// Stands in for Pulumi's Node language host: starts the SDK's own runner, pointed at the engine.
import { spawn } from "node:child_process";
import { once } from "node:events";
import type { ServerWritableStream } from "@grpc/grpc-js";
import { LanguageRuntimeService } from "@pulumi/pulumi/proto/language_grpc_pb";
import {
  GetRequiredPluginsResponse,
  type RunPluginRequest,
  RunPluginResponse,
  type RunRequest,
  RunResponse,
} from "@pulumi/pulumi/proto/language_pb";
import { PluginInfo } from "@pulumi/pulumi/proto/plugin_pb";
import { ENGINE_ADDRESS, listen } from "./rpc";

/** The runner's exit code once it has shown the user an error. */
const ALREADY_REPORTED = 32;

async function run(request: RunRequest): Promise<RunResponse> {
  const info = request.getInfo();
  const cwd = request.getPwd();
  const flags = {
    monitor: request.getMonitorAddress(),
    engine: ENGINE_ADDRESS,
    organization: request.getOrganization(),
    project: request.getProject(),
    stack: request.getStack(),
    pwd: cwd,
    "root-directory": info?.getRootDirectory(),
    parallel: request.getParallel(),
  };
  const args = [
    require.resolve("@pulumi/pulumi/cmd/run", { paths: [cwd] }),
    ...Object.entries(flags).flatMap(([name, value]) => [`--${name}`, String(value)]),
    ...(request.getDryrun() ? ["--dry-run"] : []),
    info?.getEntryPoint() ?? ".",
  ];
  const env = {
    ...process.env,
    PULUMI_CONFIG: JSON.stringify(Object.fromEntries(request.getConfigMap().toArray())),
    PULUMI_CONFIG_SECRET_KEYS: JSON.stringify(request.getConfigsecretkeysList()),
    ...(info?.getOptions()?.toJavaScript().typescript !== false && { PULUMI_NODEJS_TYPESCRIPT: "true" }),
  };
  const [code] = await once(spawn("node", args, { cwd, env, stdio: "inherit" }), "exit");
  if (code === 0 || code === ALREADY_REPORTED) return new RunResponse().setBail(code === ALREADY_REPORTED);
  return new RunResponse().setError(`Program exited with non-zero exit code: ${code}`);
}

/** Hosts a package's components for a program in another language. */
function runPlugin(call: ServerWritableStream<RunPluginRequest, RunPluginResponse>): void {
  const cwd = call.request.getInfo()!.getProgramDirectory();
  const given = call.request.getEnvList().map((entry) => entry.split(/=(.*)/s, 2));
  const runner = require.resolve("@pulumi/pulumi/cmd/run-plugin", { paths: [cwd] });
  const env = { ...process.env, ...Object.fromEntries(given), PULUMI_NODEJS_TYPESCRIPT: "true" };
  const child = spawn("node", [runner, cwd, ...call.request.getArgsList()], { cwd, env });
  child.stdout.on("data", (data) => call.write(new RunPluginResponse().setStdout(data)));
  child.stderr.on("data", (data) => call.write(new RunPluginResponse().setStderr(data)));
  child.on("close", (code) => call.end(new RunPluginResponse().setExitcode(code ?? 1)));
  call.on("cancelled", () => child.kill());
}

listen(
  LanguageRuntimeService,
  { run, getPluginInfo: () => new PluginInfo(), getRequiredPlugins: () => new GetRequiredPluginsResponse() },
  { runPlugin, installDependencies: (call: ServerWritableStream<unknown, unknown>) => call.end() },
);
