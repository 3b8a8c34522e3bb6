import assert from "node:assert/strict";
import { generateKeyPairSync, verify } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { test } from "node:test";
import { Server, utils } from "ssh2";
import { Dialer, LIKE_THE_PLUGIN, WHILE_BUSY } from "../../src/driver/dialer";
import { execute } from "../../src/driver/ssh";
import { keyForSsh2 } from "../../src/driver/ssh-key";

const runOver = (connection, command, input, patience = WHILE_BUSY) =>
  new Dialer(patience).with(connection, (session) => execute(session, command, input));

/** An SSH server that echoes its input, once it has turned a dial away in each of these ways. */
async function busyServer(context, refusals) {
  const key = generateKeyPairSync("ec", { namedCurve: "P-256" }).privateKey.export({ type: "sec1", format: "pem" });
  const ssh = new Server({ hostKeys: [key] }, (client) => {
    client.on("error", () => {});
    client.on("authentication", (login) => (login.password === "right" ? login.accept() : login.reject(["password"])));
    client.on("session", (accept) =>
      accept().on("exec", (start) => {
        const channel = start();
        channel.on("end", () => channel.exit(0)).pipe(channel);
      }),
    );
  });
  const seen = { dials: 0 };
  const listener = createServer((socket) => (refusals[seen.dials++] ?? ssh.injectSocket.bind(ssh))(socket));
  await once(listener.listen(0, "127.0.0.1"), "listening");
  context.after(() => listener.close());
  return { seen, connection: { host: "127.0.0.1", port: listener.address().port, user: "ops", password: "right" } };
}

test("a dial that a busy sshd turns away is made again", async (context) => {
  const refusals = [(socket) => socket.resume().end("Exceeded MaxStartups\r\n"), (socket) => socket.resetAndDestroy()];
  const { connection, seen } = await busyServer(context, refusals);
  assert.equal(await runOver(connection, "cat", "hello"), "hello");
  assert.equal(seen.dials, 3);
});

test("like the plugin, the driver tries once more than its limit, whatever the cause", async (context) => {
  const { connection, seen } = await busyServer(context, []);
  const wrong = { ...connection, password: "wrong", dialErrorLimit: 2 };
  await assert.rejects(runOver(wrong, "cat", "", LIKE_THE_PLUGIN), /^Error: No login to 127.0.0.1, port \d+: All/);
  assert.equal(seen.dials, 3);
});

test("the command line tries a wrong password only once", async (context) => {
  const { connection, seen } = await busyServer(context, []);
  await assert.rejects(runOver({ ...connection, password: "wrong" }, "cat", ""), /authentication methods failed/);
  assert.equal(seen.dials, 1);
});

test("a key in any PEM form signs as itself", () => {
  const encrypted = { cipher: "des-ede3-cbc", passphrase: "open" };
  const forms = [
    ["ed25519", {}, { type: "pkcs8" }, null],
    ["ec", { namedCurve: "P-256" }, { type: "pkcs8" }, "sha256"],
    ["rsa", { modulusLength: 2048 }, { type: "pkcs8" }, "sha1"],
    ["rsa", { modulusLength: 2048 }, { type: "pkcs1", ...encrypted }, "sha1"],
  ];
  for (const [kind, options, form, hash] of forms) {
    const { privateKey, publicKey } = generateKeyPairSync(kind, options);
    const key = utils.parseKey(keyForSsh2(privateKey.export({ format: "pem", ...form }), form.passphrase));
    assert.ok(verify(hash, Buffer.from("text"), publicKey, key.sign(Buffer.from("text"))), kind);
  }
});

test("a host that takes the login and then hangs is given up at the deadline", async (context) => {
  const { connection } = await busyServer(context, []);
  const hanging = new Dialer(WHILE_BUSY, 0.05).with(connection, () => new Promise(() => {}));
  await assert.rejects(hanging, /no answer within 0.05 s/);
});
