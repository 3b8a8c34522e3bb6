import { createHash } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import { textOfDocument } from "../../src/driver/cluster/apply";
import { payloadOf } from "../../src/driver/host-session";
import { decodeJob } from "../../src/protocol/jobs";
import { encodeLedger, ledgerId } from "../../src/protocol/ledger";
import { withOverrides } from "../../src/protocol/overrides";
import { assign } from "../../src/renderers/format/shell";
import { POOL_ACCESS } from "../fixtures";

const SIGNATURE = "4dabf18193072939515e22adb298388d";

export const withoutSecrets = (value) => JSON.stringify(value, (_, entry) => (entry?.[SIGNATURE] ? "[secret]" : entry));
export const revealed = (value) => (value?.[SIGNATURE] ? value.value : value);

export function jobOf({ interpreter, stdin }) {
  const text = revealed(stdin);
  return revealed(interpreter)?.includes("-e") && typeof text === "string" && text !== pulumi.runtime.unknownValue
    ? decodeJob(text)
    : undefined;
}

function ledgerFor({ workers = [] }) {
  const facts = (digest) => ({ nonce: digest, needsCertificate: true });
  return encodeLedger(
    Object.fromEntries(workers.map(({ target, digest }) => [ledgerId(target.node), { digest, facts: facts(digest) }])),
  );
}

/** All that a job for one host could send it. Of its login that is only the password for sudo. */
function payloadsFor({ login, target, values, objects, lateObjects, extraObjects, handovers, manifests, ...rest }) {
  const documents = [objects, lateObjects, extraObjects, handovers, manifests].flatMap((some = []) =>
    some.map(textOfDocument),
  );
  return [
    ...["ask", "survey", "begin_work", "remove_nodes"].map((verb) => payloadOf(verb, { login, target, values })),
    assign("documents", documents.join("\n")),
    assign(
      "rest",
      JSON.stringify(rest, (key, value) => (key === "login" ? undefined : value)),
    ),
  ].join("\n");
}

/** What the driver would send to each worker, as `<component>/<node>/<verb>`, or to the one host of its job. */
function sentBy({ name, inputs }) {
  const job = jobOf(inputs);
  const [, own] = /(\w+)-control-plane/.exec(job?.verb) ?? [];
  if (job?.login)
    return [{ ...job, name, stdin: own ? payloadOf(own, job) : payloadsFor(job), connection: job.login.connection }];
  const { verb, workers = [] } = job ?? {};
  return workers.map((worker) => ({
    ...worker,
    name: `${name.split("/")[0]}/${worker.target.node}/${verb}`,
    stdin: payloadOf(verb, worker),
    connection: worker.login.connection,
  }));
}

/** Each node's part of what previews show, a worker's put together from its pool's. */
function shownBy({ types, name, inputs: { members, ...common } }) {
  if (types.includes("kubestrap:index:Node") && (common.host || common.files))
    return [[name.replace(/\/files$/, ""), common]];
  return Object.entries(members ?? {}).map(([node, own]) => [
    `${name.split("/")[0]}/${node}`,
    withOverrides(common, own),
  ]);
}

function outputsFor({ type, name, inputs }) {
  const digest = createHash("sha256")
    .update(JSON.stringify([name, inputs]))
    .digest("hex");
  if (type.endsWith("PrivateKey"))
    return { privateKeyPem: pulumi.secret(`PRIVATE KEY ${digest}`), publicKeyPem: `public ${digest}` };
  if (type.endsWith("StackReference"))
    return { outputs: { poolAccess: pulumi.secret(POOL_ACCESS) }, secretOutputNames: ["poolAccess"] };
  if (type.startsWith("hcloud:")) return { ipv4: "192.0.2.1", ipv4Address: "192.0.2.2" };
  if (type.endsWith("CertRequest")) return { certRequestPem: `request ${digest}` };
  if (type.endsWith("Cert")) return { certPem: `certificate ${digest}`, validityEndTime: "2030-01-01T00:00:00Z" };
  if (name.endsWith("/attempt")) return { stdout: digest };
  if (jobOf(inputs)?.verb === "stage") return { stdout: ledgerFor(jobOf(inputs)) };
  return name.endsWith("/stage") ? { stdout: `kubestrap-fact:nonce=${digest}` } : {};
}

/** Runs a program under Pulumi's mocks, and returns each resource that it registers, by type and name. */
export async function record(program, preview = false) {
  const mocks = {
    newResource: (resource) => ({ id: resource.name, state: { ...resource.inputs, ...outputsFor(resource) } }),
    call: () => ({}),
  };
  await pulumi.runtime.setMocks(mocks, "project", "stack", preview);
  const resources = [];
  // Mocks are not told of dependencies or options, and the monitor is.
  const monitor = pulumi.runtime.getMonitor();
  const register = monitor.registerResource.bind(monitor);
  monitor.registerResource = (request, done) => {
    resources.push({
      type: request.getType(),
      types: [...(request.getParent().split("::")[2]?.split("$") ?? []), request.getType()].filter(
        (type) => type !== "pulumi:pulumi:Stack",
      ),
      name: request.getName(),
      inputs: request.getObject().toJavaScript(),
      after: request.getDependenciesList().map((urn) => urn.split("::").at(-1)),
      parent: request.getParent().split("::").at(-1),
      provider: request.getProvider().split("::").at(-2),
      protect: request.getProtect(),
      ignoreChanges: request.getIgnorechangesList(),
    });
    return register(request, done);
  };
  await program();
  await pulumi.runtime.waitForRPCs();
  const find = (type, name) => resources.find((resource) => resource.type.endsWith(type) && resource.name === name);
  // Some names have two commands.
  const waitsFor = (later, earlier) =>
    resources
      .filter(({ type, name }) => name === later && type.endsWith("Command"))
      .some(({ after }) => after.some((name) => name !== later && (name === earlier || waitsFor(name, earlier))));
  const remote = resources
    .filter(({ type }) => type.endsWith("remote:Command"))
    .map(({ name, inputs }) => ({
      name,
      stdin: revealed(inputs.stdin) ?? "",
      connection: revealed(inputs.connection),
    }));
  const sent = Object.fromEntries([...remote, ...resources.flatMap(sentBy)].map((each) => [each.name, each]));
  return { resources, find, waitsFor, sent, shown: Object.fromEntries(resources.flatMap(shownBy)) };
}

export const valueOf = (output) => new Promise((resolve) => output.apply(resolve));
