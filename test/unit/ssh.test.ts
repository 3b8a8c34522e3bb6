import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { test } from "node:test";
import { Server } from "ssh2";
import { runOver } from "../../src/cli/ssh";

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

test("a wrong password is tried only once", async (context) => {
  const { connection, seen } = await busyServer(context, []);
  await assert.rejects(runOver({ ...connection, password: "wrong" }, "cat", ""), /authentication methods failed/);
  assert.equal(seen.dials, 1);
});
