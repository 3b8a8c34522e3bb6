import assert from "node:assert/strict";
import { test } from "node:test";
import { attempt } from "../../lab/shell";
import { script } from "../../src/protocol/host-program";
import { assign, call } from "../../src/renderers/format/shell";
import { generation, served, sha256, TestHost, urlOf } from "./test-host";

const PATH = "/needle/runc";
served[PATH] = served["/runc"];
served["/needle/sums"] = `${sha256(served[PATH])}  runc\n`;

/** Prints each of curl's command lines. */
const WATCHED_CURL = 'curl() { echo "curl $*" >&2; command curl "$@"; }';

async function stage(source, change = () => {}) {
  const host = new TestHost();
  const staged = await generation({ source });
  staged.settings.secret_urls = "yes";
  change(staged);
  const data = host.stagingFor("stage", staged);
  const { code, output } = await host.execute("stage", [WATCHED_CURL, assign("program", host.program), ...data]);
  assert.match(output, /^curl /m);
  assert.doesNotMatch(output, /needle/);
  return { code, output, host };
}

test("a secret URL is downloaded, and is in no command line, message or file's name", async () => {
  const checksumsUrl = await urlOf("/needle/sums");
  const { code, output, host } = await stage({ url: await urlOf(PATH), sha256: undefined, checksumsUrl });
  assert.equal(code, 0, output);
  assert.match(output, /Downloading runc \(its URL is secret\)/);
  assert.ok(!host.list("opt").join().includes(sha256(checksumsUrl)));
});

test("no failure quotes it", async () => {
  const url = await urlOf(PATH);
  assert.match((await stage({ url: `${url}-gone` })).output, /Could not download runc/);
  assert.match((await stage({ url, sha256: "0".repeat(64) })).output, /secret\) has the SHA-256 digest/);
  const misnamed = ({ services }) => (services[1].links[0].member = "other");
  assert.match((await stage({ url }, misnamed)).output, /secret\) has no other/);
});

test("a secret probe keeps its URL off curl's command line", async () => {
  const probe = async (path) => {
    const input = [
      script("core/egress.sh"),
      script("core/probe.sh"),
      WATCHED_CURL,
      call("probe_secret_url", await urlOf(path)),
    ];
    const { code, output } = await attempt(["bash", "-c", 'eval "$(cat)"'], { input: input.join("\n") });
    assert.doesNotMatch(output, /needle/);
    return code;
  };
  assert.deepEqual([await probe(PATH), await probe("/needle/gone")], [0, 22]);
});
