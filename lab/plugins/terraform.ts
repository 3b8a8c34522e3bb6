import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { promisify } from "node:util";
import * as grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { decode, encode, ExtData } from "@msgpack/msgpack";
import { type Properties, UNKNOWN } from "./properties";

interface Value {
  msgpack?: Uint8Array;
  json?: Uint8Array;
}

interface Reply {
  plannedState: Value;
  newState: Value;
  requiresReplace: { steps: { attributeName: string }[] }[];
  diagnostics: { severity: number; summary: string; detail: string }[];
}

export interface Plan {
  state: Properties;
  replaces: string[];
  apply(): Promise<Properties>;
}

const ERROR_SEVERITY = 1;
const HANDSHAKE = {
  TF_PLUGIN_MAGIC_COOKIE: "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2",
  PLUGIN_PROTOCOL_VERSIONS: "5",
};

async function launch(): Promise<InstanceType<grpc.ServiceClientConstructor>> {
  // The engine ends plugins with SIGKILL, and Terraform's providers do not watch their parent.
  const command = ["--pdeathsig", "TERM", process.env.TERRAFORM_TLS ?? ""];
  const env = {
    ...HANDSHAKE,
    PATH: process.env.PATH,
    PLUGIN_UNIX_SOCKET_DIR: process.env.PULUMI_HOME,
    TF_LOG_SDK: "off",
  };
  const child = spawn("setpriv", command, { env, stdio: ["ignore", "pipe", "ignore"] });
  // This file runs from build/.
  const definition = loadSync(join(__dirname, "../lab/plugins/terraform.proto"), { defaults: true });
  const Client = grpc.makeClientConstructor(definition["tfplugin5.Provider"] as grpc.ServiceDefinition, "Provider");
  const [, , , socket] = String(await once(child.stdout, "data")).split("|");
  return new Client(`unix://${socket}`, grpc.credentials.createInsecure());
}

const provider = launch();

async function call(method: string, request: object): Promise<Reply> {
  const client = await provider;
  const reply: Reply = await promisify(client[method]!).call(client, request);
  const errors = reply.diagnostics.filter(({ severity }) => severity === ERROR_SEVERITY);
  if (errors.length > 0) throw new Error(errors.map(({ summary, detail }) => `${summary}: ${detail}`).join("\n"));
  return reply;
}

function toValue(properties: Properties | null): Value {
  return properties ? { json: Buffer.from(JSON.stringify(properties)) } : { msgpack: encode(null) };
}

function fromValue({ msgpack = encode({}) }: Value): Properties {
  const attributes = Object.entries(decode(msgpack) as Properties).filter(([, value]) => value !== null);
  return Object.fromEntries(attributes.map(([name, value]) => [name, value instanceof ExtData ? UNKNOWN : value]));
}

/** Asks the provider what it would do to make `config` of `prior`. */
export async function plan(typeName: string, config: Properties, prior?: Properties): Promise<Plan> {
  const request = { typeName, priorState: toValue(prior ?? null), config: toValue(config) };
  const proposedNewState = toValue({ ...prior, ...config });
  const { plannedState, requiresReplace } = await call("PlanResourceChange", { ...request, proposedNewState });
  return {
    state: fromValue(plannedState),
    replaces: requiresReplace.flatMap(({ steps }) => steps[0]?.attributeName ?? []),
    apply: async () => fromValue((await call("ApplyResourceChange", { ...request, plannedState })).newState),
  };
}
