// What others can see of a program's run. All that goes to a host counts as seen, but for the places that are named here.
import { execFileSync } from "node:child_process";
import { gunzipSync } from "node:zlib";
import * as pulumi from "@pulumi/pulumi";
import { parse as parseToml } from "smol-toml";
import { toMarkdown } from "../../src/cli/plan/markdown";
import { planOf } from "../../src/cli/plan/plan";
import { script } from "../../src/protocol/host-program";
import { KUBELET_LOG_FILTER } from "../../src/spec/host-paths";
import { CRI_RUNTIME } from "../../src/spec/upstream/document-policies";
import { record, withoutSecrets } from "./record";

/** Each line's words, as `renderers/shell.ts` quotes them. */
function statementsIn(text) {
  const lines = text.match(/(?:'[^']*'|\\'|[^'\n])+/g) ?? [];
  const unquoted = (word) => word.replace(/'([^']*)'|\\(')/g, "$1$2");
  return lines.map((line) => (line.match(/(?:'[^']*'|\\'|[^' ])+/g) ?? []).map(unquoted));
}

/** Units show in `systemctl show`, static pods in their mirrors, and these files become command lines. */
const PUBLISHED_FILES = /\/systemd\/|\/kubernetes\/manifests\/|\/(flags|registration|container)\.env$/;

/** What a component writes to the journal of its own configuration. The kubelet may write it all, through its filter. */
function loggedOf(path, text, { logFilter = "" }) {
  if (path === "/etc/containerd/config.toml") return JSON.stringify(parseToml(text).plugins[CRI_RUNTIME]);
  if (path !== "/var/lib/kubelet/config.yaml") return "";
  return logFilter ? execFileSync("sed", ["-e", logFilter], { input: text, encoding: "utf8" }) : text;
}

function openOfObject(json) {
  const { kind, data, stringData, ...rest } = JSON.parse(json);
  if (kind !== "Secret") return [json];
  return [JSON.stringify(rest), ...(data?.script && !stringData ? openOnHost(atob(data.script)) : [])];
}

const ON_STDIN = /^(sudo_password|restore_source|secret_words|packed_program)=/;

function openOnHost(text, plan = { modes: {}, hidesUrls: false }) {
  const statements = statementsIn(text.replaceAll(script("entry.sh"), "").replace(/^#record .*/m, ""));
  plan.logFilter =
    statements.find(([first, path]) => first === "content" && path === KUBELET_LOG_FILTER)?.[2] ?? plan.logFilter;
  return statements.flatMap((words) => {
    const [first = "", second, third] = words;
    const value = first.slice(first.indexOf("=") + 1);
    if (ON_STDIN.test(first) || (first === "plan_setting" && second === "proxy_variables")) return [];
    if (first.startsWith("packed_data=")) return openOnHost(String(gunzipSync(Buffer.from(value, "base64"))), plan);
    if (first.startsWith("plan=")) return openOnHost(value, plan);
    if (first.startsWith("documents=")) return value.split("\n").filter(Boolean).flatMap(openOfObject);
    if (first === "plan_file") plan.modes[second] = parseInt(third, 8);
    // test/host/secret-urls.test.ts holds the host program to these two.
    if (first === "plan_setting" && second === "secret_urls") plan.hidesUrls = true;
    if ((first === "plan_download" && plan.hidesUrls) || (first === "plan_service" && words[5] === "secret_url"))
      return [];
    const isClosed = first === "content" && (plan.modes[second] & 0o004) === 0 && !PUBLISHED_FILES.test(second);
    return isClosed ? [second, loggedOf(second, third, plan)] : [words.join(" ")];
  });
}

/** As it stands, in a URL, and in base64 at each of the three offsets. */
export function holds(text, needle) {
  const encoded = [0, 1, 2].map((offset) => btoa(" ".repeat(offset) + needle).slice(offset && 4, -4));
  return [needle, encodeURIComponent(needle), ...encoded].some((form) => text.includes(form));
}

/** Runs a program under mocks. Gives what all may see who can see Pulumi's output or state, and who can log in or use the API. */
export async function exposureOf(program) {
  const [outputs, messages] = [[], []];
  const original = { ...console };
  for (const level of ["log", "info", "warn", "error"]) console[level] = (...words) => messages.push(...words);
  const { resources, sent } = await record(() => {
    const monitor = pulumi.runtime.getMonitor();
    const register = monitor.registerResourceOutputs.bind(monitor);
    monitor.registerResourceOutputs = (request, done) => {
      outputs.push(request.getOutputs().toJavaScript());
      return register(request, done);
    };
    return program();
  }).finally(() => Object.assign(console, original));
  const steps = resources.map(({ types, name, inputs }) => ({
    op: "update",
    urn: `urn:pulumi:stack::project::${types.join("$")}::${name}`,
    oldState: { inputs: {} },
    newState: { inputs: JSON.parse(withoutSecrets(inputs)) },
  }));
  const plan = planOf({ steps, diagnostics: [] });
  const payloads = Object.values(sent).map(({ stdin }) => stdin);
  return {
    resources,
    sent,
    outputs,
    payloads,
    inPulumi: {
      "plain state or diffs": withoutSecrets([resources, outputs]),
      "the plan": toMarkdown(plan) + JSON.stringify(plan),
      messages: messages.join("\n"),
    },
    onHosts: payloads.flatMap((payload) => openOnHost(payload)).join("\n"),
  };
}
